import static org.junit.Assert.assertEquals;

import androidx.test.core.app.ApplicationProvider;
import androidx.test.ext.junit.runners.AndroidJUnit4;
import org.junit.Ignore;
import org.junit.Test;
import org.junit.runner.RunWith;

@RunWith(AndroidJUnit4.class)
public class FourTest {
    @Test public void hasAContext() { assertEquals("com.example.vault", ApplicationProvider.getApplicationContext().getPackageName()); }
    @Test public void fails() { assertEquals("<a>\u0001", "b"); }
    @Ignore @Test public void waits() {}
}
