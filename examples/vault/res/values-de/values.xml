<resources>
    <string name="title">Tresor</string>
</resources>
