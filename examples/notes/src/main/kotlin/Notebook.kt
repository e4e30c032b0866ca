package notes

import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.sync.Mutex
import kotlinx.coroutines.sync.withLock

enum class Priority { LOW, HIGH }

data class Note(val text: String, val priority: Priority = Priority.LOW)

sealed class Outcome {
    data class Saved(val count: Int) : Outcome()

    object Empty : Outcome()
}

fun interface Server {
    suspend fun fetch(id: Int): Note
}

class Notebook {
    private val lock = Mutex()
    private val notes = mutableListOf<Note>()

    suspend fun add(note: Note): Outcome {
        if (note.text.isBlank()) return Outcome.Empty
        return lock.withLock {
            notes += note
            Outcome.Saved(notes.size)
        }
    }

    suspend fun download(server: Server, ids: IntRange) = coroutineScope {
        for (note in ids.map { async(Dispatchers.Default) { server.fetch(it) } }.awaitAll()) add(note)
    }

    fun urgentFirst(): Flow<Note> = flow {
        for (note in lock.withLock { notes.sortedByDescending { it.priority } }) emit(note)
    }
}
