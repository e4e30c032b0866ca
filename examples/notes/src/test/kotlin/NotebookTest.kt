package notes

import java.io.IOException
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.count
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.flow.map
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withTimeoutOrNull
import org.junit.Assert.assertEquals
import org.junit.Assert.assertNull
import org.junit.Assert.assertSame
import org.junit.Test

class NotebookTest {
    private val notebook by lazy { Notebook() }

    @Test
    fun aBlankNoteIsNotSaved() = runBlocking {
        assertSame(Outcome.Empty, notebook.add(Note(" ")))
        assertEquals(Outcome.Saved(1), notebook.add(Note("milk")))
    }

    @Test
    fun urgentNotesComeFirst() = runBlocking {
        for (priority in Priority.entries) notebook.add(Note("rent").copy(priority = priority))
        val (text, priority) = notebook.urgentFirst().first()
        assertEquals("rent" to Priority.valueOf("HIGH"), text to priority)
    }

    @Test
    fun downloadsKeepTheirOrder() = runBlocking {
        notebook.download({ id -> delay(30L - 10 * id).let { Note("n$id") } }, 1..3)
        assertEquals(listOf("n1", "n2", "n3"), notebook.urgentFirst().map { it.text }.toList())
    }

    @Test(expected = IOException::class)
    fun aServersFailureIsTheCallers() = runBlocking { notebook.download({ throw IOException("down") }, 1..2) }

    @Test
    fun aSlowServerTimesOut() = runBlocking {
        assertNull(withTimeoutOrNull(20) { notebook.download({ awaitCancellation() }, 1..1) })
    }

    @Test
    fun aCancelledDownloadSavesNothing() = runBlocking {
        val started = CompletableDeferred<Int>()
        val job = launch { notebook.download({ started.complete(it).let { awaitCancellation() } }, 1..1) }
        started.await()
        job.cancelAndJoin()
        assertEquals(0, notebook.urgentFirst().count())
    }

    @Test
    fun aFormatIsFoundByName() {
        assertEquals("- **rent**", Format.named("Markdown").write(Note("rent", Priority.HIGH)))
    }
}
