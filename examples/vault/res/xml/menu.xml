<menu>
    <item title="Open" order="2">first</item>
</menu>
