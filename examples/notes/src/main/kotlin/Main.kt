package notes

import kotlinx.coroutines.runBlocking

fun main(arguments: Array<String>) = runBlocking {
    val format = Format.named(arguments[0])
    val notebook = Notebook()
    notebook.download({ Note(arguments[it]) }, 1..<arguments.size)
    notebook.urgentFirst().collect { println(format.write(it)) }
}
