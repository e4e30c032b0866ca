package android.app;

import android.content.ComponentCallbacks2;
import android.content.ComponentName;
import android.content.Intent;
import android.content.SharedPreferences;
import android.content.res.Configuration;
import android.os.Bundle;
import android.view.ContextThemeWrapper;
import grimsey.android.RunningApp;

/** A context with an intent and a result. It has no window, and nothing drives its life cycle. */
public class Activity extends ContextThemeWrapper implements ComponentCallbacks2 {
    public static final int RESULT_CANCELED = 0, RESULT_OK = -1;

    private Intent intent;
    private boolean isFinishing;

    public Application getApplication() {
        return RunningApp.application();
    }

    public Intent getIntent() {
        if (intent == null) intent = new Intent(this, getClass());
        return intent;
    }

    public void setIntent(Intent intent) {
        this.intent = intent;
    }

    public ComponentName getComponentName() {
        return new ComponentName(this, getClass());
    }

    public String getLocalClassName() {
        String name = getClass().getName(), prefix = getPackageName() + '.';
        return name.startsWith(prefix) ? name.substring(prefix.length()) : name;
    }

    public SharedPreferences getPreferences(int mode) {
        return getSharedPreferences(getLocalClassName(), mode);
    }

    public void runOnUiThread(Runnable action) {
        if (getMainLooper().isCurrentThread()) action.run();
        else getMainExecutor().execute(action);
    }

    public void finish() {
        isFinishing = true;
    }

    public boolean isFinishing() {
        return isFinishing;
    }

    protected void onCreate(Bundle state) {}

    protected void onStart() {}

    protected void onRestart() {}

    protected void onResume() {}

    protected void onPause() {}

    protected void onStop() {}

    protected void onDestroy() {}

    protected void onNewIntent(Intent intent) {}

    protected void onSaveInstanceState(Bundle state) {}

    protected void onRestoreInstanceState(Bundle state) {}

    protected void onActivityResult(int request, int result, Intent data) {}

    @Override
    public void onConfigurationChanged(Configuration configuration) {}

    @Override
    public void onLowMemory() {}

    @Override
    public void onTrimMemory(int level) {}
}
