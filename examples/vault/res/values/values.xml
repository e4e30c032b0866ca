<resources>
    <string name="title">Vault</string>
    <string name="server">vault.example.com</string>
    <string name="alias">@string/title</string>
    <string name="greeting">Hello, %1$s 🔑</string>
    <string-array name="sizes">
        <item>small</item>
        <item>@string/title</item>
    </string-array>
    <plurals name="keys">
        <item quantity="one">%d key</item>
        <item quantity="other">%d keys</item>
    </plurals>
    <dimen name="gap">8dp</dimen>
    <integer name="limit">5</integer>
</resources>
