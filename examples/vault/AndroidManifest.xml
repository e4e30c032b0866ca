<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="com.example.vault"
    android:versionCode="7" android:versionName="1.2">
    <uses-sdk android:minSdkVersion="21" android:targetSdkVersion="29" />
    <uses-permission android:name="android.permission.INTERNET" />
    <application android:name="vault.App" android:label="@string/title">
        <meta-data android:name="server" android:value="@string/server" />
        <meta-data android:name="retries" android:value="3" />
        <meta-data android:name="beta" android:value="true" />
        <meta-data android:name="menu" android:resource="@xml/menu" />
        <activity android:name="vault.Screen" android:exported="true" />
    </application>
</manifest>
