package vault;

import android.app.Application;
import android.content.Context;

public class App extends Application {
    static Context context;

    @Override
    public void onCreate() {
        context = getApplicationContext();
    }
}
