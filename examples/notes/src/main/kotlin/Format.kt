package notes

interface Format {
    fun write(note: Note): String

    companion object {
        fun named(name: String) = Class.forName("notes.${name}Format").getConstructor().newInstance() as Format
    }
}

class MarkdownFormat : Format {
    override fun write(note: Note) = if (note.priority == Priority.HIGH) "- **${note.text}**" else "- ${note.text}"
}
