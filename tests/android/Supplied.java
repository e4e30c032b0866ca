import android.net.Uri;
import android.os.*;
import android.text.TextUtils;
import android.util.*;
import java.util.*;
import java.util.concurrent.*;
import org.json.*;

/** The supplied classes against what Android's reference says of them. Each method throws at the first difference. */
public class Supplied {
    static void is(String expected, Object... actual) {
        String text = TextUtils.join("|", actual);
        if (!text.equals(expected)) throw new AssertionError("expected " + expected + " but got " + text);
    }

    static Object thrownBy(Callable<?> work) {
        try {
            return "no exception but " + work.call();
        } catch (Exception thrown) {
            return thrown.getClass().getSimpleName();
        }
    }

    static void base64() {
        byte[] bytes = {-5, -1};
        is("+/8=\n|+/8=|-_8|+/8=\r\n|", encode(bytes, 0), encode(bytes, 2), encode(bytes, 11), encode(bytes, 4), encode(new byte[0], 0));
        is("77|82", encode(new byte[57], 0).length(), encode(new byte[58], 0).length());
        is("hi|hi|hi|hi!", decode("aGk="), decode("aGk"), decode(" a\nG*k=\n"), decode("aGkh"));
        for (String bad : List.of("a", "aGk==", "aG=", "aGkh=", "aG==aG==")) is("IllegalArgumentException", thrownBy(() -> decode(bad)));
        Random random = new Random(1);
        for (int size = 0; size < 200; size++) {
            byte[] data = new byte[size];
            random.nextBytes(data);
            is("true", Arrays.equals(data, android.util.Base64.decode(encode(data, size % 16), size % 16)));
        }
    }

    static String encode(byte[] bytes, int flags) { return android.util.Base64.encodeToString(bytes, flags); }
    static String decode(String text) { return new String(android.util.Base64.decode(text, 0)); }

    static void text() {
        is("true|false|true|true|false", TextUtils.isEmpty(null), TextUtils.isEmpty(" "), TextUtils.equals("a", new StringBuilder("a")),
                TextUtils.isDigitsOnly(""), TextUtils.isGraphic(" \n"));
        is("0|3|a,null|3", TextUtils.split("", ",").length, TextUtils.split("a,,", ",").length,
                TextUtils.join(",", Arrays.asList("a", null)), TextUtils.getTrimmedLength(" a b\t"));
        is("&lt;&amp;&#39;&quot;&gt;|-1", TextUtils.htmlEncode("<&'\">"), TextUtils.indexOf("abc", 'c', 0, 2));
        TextUtils.SimpleStringSplitter splitter = new TextUtils.SimpleStringSplitter(',');
        splitter.setString("a,,b,");
        is("a++b", TextUtils.join("+", splitter));
    }

    static void collections() {
        is("Pair{1 null}|true", Pair.create(1, null), Pair.create(1, "a").equals(new Pair<>(1, "a")));
        SparseArray<String> sparse = new SparseArray<>(0);
        for (int key : new int[] {5, -1, 9, 3, 5, 7}) sparse.put(key, "v" + key);
        SparseArray<String> copy = sparse.clone();
        sparse.delete(3);
        sparse.removeAtRange(3, 10);
        is("{-1=v-1, 5=v5}|5|none|true|-1", sparse, copy.size(), sparse.get(4, "none"), sparse.indexOfKey(4) < 0, sparse.indexOfValue("v5"));
        is("ArrayIndexOutOfBoundsException", thrownBy(() -> sparse.keyAt(2)));

        List<String> removed = new ArrayList<>();
        LruCache<String, String> cache = new LruCache<>(4) {
            protected int sizeOf(String key, String value) { return value.length(); }
            protected String create(String key) { return key.equals("made") ? "m" : null; }
            protected void entryRemoved(boolean evicted, String key, String old, String fresh) { removed.add(evicted + key + fresh); }
        };
        cache.put("a", "11");
        cache.put("b", "22");
        is("11|null|m|11", cache.get("a"), cache.get("c"), cache.get("made"), cache.put("a", "3"));
        is("{made=m, a=3}|2|[truebnull, falsea3]|LruCache[maxSize=4,hits=1,misses=2,hitRate=33%]", cache.snapshot(), cache.size(), removed, cache);
    }

    static void device() {
        is("30|x86_64|false|true", Build.VERSION.SDK_INT, Build.SUPPORTED_64_BIT_ABIS[0], Log.isLoggable("a", Log.DEBUG), Log.isLoggable("b", Log.DEBUG));
        long start = SystemClock.uptimeMillis();
        Thread.currentThread().interrupt();
        SystemClock.sleep(20);
        is("true|true|false", SystemClock.elapsedRealtime() - start >= 20, Thread.interrupted(), Trace.isEnabled());
        long worked = SystemClock.currentThreadTimeMillis();
        SystemClock.sleep(200);
        is("true|true", worked > 0, SystemClock.currentThreadTimeMillis() - worked < 100);
    }

    static void loopers() throws Exception {
        is("RuntimeException", thrownBy(Handler::new));
        CompletableFuture<Boolean> isOnMain = new CompletableFuture<>();
        new Handler(Looper.getMainLooper()).post(() -> isOnMain.complete(Looper.myLooper() == Looper.getMainLooper()));
        is("true", isOnMain.get());

        List<Object> order = new CopyOnWriteArrayList<>();
        // A thread that has ended gives no looper, so this one waits until it has been asked.
        CompletableFuture<Handler> late = new CompletableFuture<>();
        HandlerThread thread = new HandlerThread("worker") {
            protected void onLooperPrepared() {
                late.join();
                Handler handler = new Handler(message -> order.add(message.what));
                Runnable dropped = () -> order.add("dropped");
                long now = SystemClock.uptimeMillis();
                handler.postAtTime(this::quitSafely, now + 30);
                handler.sendEmptyMessageAtTime(3, now + 20);
                handler.sendEmptyMessageAtTime(1, now);
                handler.sendEmptyMessageAtTime(2, now);
                handler.sendEmptyMessageDelayed(4, 1_000_000);
                handler.post(dropped);
                handler.postAtFrontOfQueue(() -> order.add("front"));
                handler.removeCallbacks(dropped);
                order.add(handler.hasMessages(3));
            }
        };
        thread.start();
        late.complete(new Handler(thread.getLooper()));
        thread.join();
        is("[true, front, 1, 2, 3]|false", order, late.get().sendEmptyMessage(0));
    }

    static void uris() {
        Uri uri = Uri.parse("https://bob@example.com:81/a%20b//c/?q=1+2&flag&q=%E2%82%AC#top");
        is("https|bob|example.com|81|/a b//c/|[a b, c]|top", uri.getScheme(), uri.getUserInfo(), uri.getHost(), uri.getPort(),
                uri.getPath(), uri.getPathSegments(), uri.getFragment());
        is("1 2|[1+2, €]||null|[q, flag]", uri.getQueryParameter("q"), uri.getQueryParameters("q"), uri.getQueryParameter("flag"),
                uri.getQueryParameter("x"), uri.getQueryParameterNames());
        Uri mail = Uri.parse("mailto:a@b?x=1");
        is("true|a@b?x=1|null|null|UnsupportedOperationException", mail.isOpaque(), mail.getSchemeSpecificPart(), mail.getPath(),
                mail.getHost(), thrownBy(() -> mail.getQueryParameter("x")));
        is("true|a/b|[::1]|-1|", Uri.parse("a/b").isRelative(), Uri.parse("a/b?c").getPath(), Uri.parse("x://[::1]").getHost(),
                Uri.parse("x://h:").getPort(), Uri.parse("x://h").getPath());
        is("content://app/a%2Fb/c?k=%26%20#f", new Uri.Builder().scheme("content").authority("app").appendPath("a/b").appendPath("c")
                .appendQueryParameter("k", "& ").fragment("f").build());
        is("file:///a%20b|tel:%2B1|true", Uri.fromFile(new java.io.File("/a b")), Uri.fromParts("tel", "+1", null), uri.buildUpon().build().equals(uri));
    }

    static void json() throws Exception {
        JSONObject object = new JSONObject("{b: 1, 'a' => [0x10, 010,, 1e2, 3000000000]; /* c */ \"s\": \"7.9\", n: NULL, t: a\u00e9 # end\n}");
        is("{\"b\":1,\"a\":[16,8,null,100,3000000000],\"s\":\"7.9\",\"n\":null,\"t\":\"aé\"}", object);
        is("1|7|null|true|true||5", object.getString("b"), object.getInt("s"), object.getString("n"), object.isNull("n"), object.isNull("x"),
                object.optString("x"), object.optInt("t", 5));
        List<Callable<?>> refused = List.of(() -> object.get("x"), () -> object.getBoolean("b"), () -> object.getJSONArray("a").get(2),
                () -> object.put("x", Double.NaN), () -> new JSONObject("[1]"), () -> new JSONArray("[1"), () -> new JSONObject("{a:1,}"),
                () -> new JSONStringer().object().value(1), () -> new JSONStringer().array().endObject());
        for (Callable<?> work : refused) is("JSONException", thrownBy(work));
        is("{\n  \"a\": [\n    1,\n    2.5\n  ],\n  \"e\": {}\n}", new JSONObject().accumulate("a", 1.0).accumulate("a", 2.5).put("e", new JSONObject()).toString(2));
        is("\"a\\/\\n\\u0001\"|[{\"k\":[1]},null]", JSONObject.quote("a/\n\1"), new JSONArray(Arrays.asList(Map.of("k", new int[] {1}), null)));
    }

    public static void main(String[] arguments) throws Exception {
        base64();
        text();
        collections();
        device();
        loopers();
        uris();
        json();
        System.out.println("as documented");
    }
}
