package android.content.res;

import android.util.DisplayMetrics;
import android.util.TypedValue;
import grimsey.android.Apk;
import grimsey.android.ResourceTable;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.Map;

/** The values and files of the app's resource table. There are no drawables or themes, and text has no styles. */
public class Resources {
    /** Android follows as many references. */
    private static final int MAX_REFERENCES = 20;
    private static final int QUANTITY_OTHER = 0x01000004, QUANTITY_ONE = 0x01000006;

    private static Resources system;

    private final AssetManager assets;
    private final DisplayMetrics metrics = new DisplayMetrics();
    private final Configuration configuration = new Configuration();

    public static class NotFoundException extends RuntimeException {
        public NotFoundException() {}

        public NotFoundException(String name) {
            super(name);
        }

        public NotFoundException(String name, Exception cause) {
            super(name, cause);
        }
    }

    public Resources(AssetManager assets, DisplayMetrics metrics, Configuration changes) {
        this.assets = assets;
        this.metrics.setToDefaults();
        configuration.locale = Locale.getDefault();
        configuration.fontScale = 1;
        configuration.orientation = Configuration.ORIENTATION_PORTRAIT;
        configuration.uiMode = Configuration.UI_MODE_NIGHT_NO | 1;
        // Normal in size, not long, and left to right.
        configuration.screenLayout = 0x52;
        configuration.densityDpi = this.metrics.densityDpi;
        configuration.screenWidthDp = configuration.smallestScreenWidthDp = (int) (this.metrics.widthPixels / this.metrics.density);
        configuration.screenHeightDp = (int) (this.metrics.heightPixels / this.metrics.density);
        update(changes);
    }

    public static synchronized Resources getSystem() {
        if (system == null) system = new Resources(new AssetManager(), null, null);
        return system;
    }

    public void updateConfiguration(Configuration changes, DisplayMetrics ignored) {
        update(changes);
    }

    private void update(Configuration changes) {
        if (changes == null) return;
        if (changes.locale != null) configuration.locale = changes.locale;
        if (changes.orientation != 0) configuration.orientation = changes.orientation;
        if (changes.uiMode != 0) configuration.uiMode = changes.uiMode;
    }

    public AssetManager getAssets() {
        return assets;
    }

    public DisplayMetrics getDisplayMetrics() {
        return metrics;
    }

    public Configuration getConfiguration() {
        return configuration;
    }

    private ResourceTable.Entry entry(String kind, int id) {
        ResourceTable.Entry entry = ResourceTable.get().find(id, configuration);
        if (entry != null) return entry;
        String note = id >>> 24 == 1 ? " (grimsey does not have Android's own resources)" : "";
        throw new NotFoundException(kind + " ID #0x" + Integer.toHexString(id) + note);
    }

    private static boolean isReference(TypedValue value) {
        return value != null && value.type == TypedValue.TYPE_REFERENCE && value.data != 0;
    }

    private ResourceTable.Entry resolved(String kind, int id) {
        ResourceTable.Entry entry = entry(kind, id);
        for (int left = MAX_REFERENCES; left > 0 && isReference(entry.value()); left--) entry = entry(kind, entry.value().data);
        return entry;
    }

    private TypedValue value(String kind, int id, int firstType, int lastType) {
        TypedValue value = resolved(kind, id).value();
        if (value != null && value.type >= firstType && value.type <= lastType) return value;
        throw new NotFoundException(kind + " ID #0x" + Integer.toHexString(id) + " is not of that type");
    }

    private TypedValue value(String kind, int id) {
        return value(kind, id, 0, TypedValue.TYPE_LAST_INT);
    }

    private TypedValue followed(TypedValue item) {
        return isReference(item) ? value("Resource", item.data) : item;
    }

    private Map<Integer, TypedValue> items(String kind, int id) {
        Map<Integer, TypedValue> items = resolved(kind, id).items();
        if (items == null) throw new NotFoundException(kind + " ID #0x" + Integer.toHexString(id));
        return items;
    }

    public void getValue(int id, TypedValue out, boolean followsReferences) {
        TypedValue value = (followsReferences ? resolved("Resource", id) : entry("Resource", id)).value();
        out.setTo(value != null ? value : new TypedValue());
        out.resourceId = id;
        if (value == null) {
            out.type = TypedValue.TYPE_REFERENCE;
            out.data = id;
        }
    }

    public CharSequence getText(int id) {
        return value("String resource", id).coerceToString();
    }

    public CharSequence getText(int id, CharSequence fallback) {
        return ResourceTable.get().find(id, configuration) == null ? fallback : getText(id);
    }

    public String getString(int id) {
        return getText(id).toString();
    }

    public String getString(int id, Object... arguments) {
        return String.format(configuration.locale, getString(id), arguments);
    }

    public String[] getStringArray(int id) {
        return items("String array resource", id).values().stream().map(item -> (String) followed(item).string).toArray(String[]::new);
    }

    public CharSequence[] getTextArray(int id) {
        return getStringArray(id);
    }

    public int[] getIntArray(int id) {
        return items("Int array resource", id).values().stream().map(this::followed)
                .mapToInt(item -> item.type >= TypedValue.TYPE_FIRST_INT ? item.data : 0).toArray();
    }

    public CharSequence getQuantityText(int id, int quantity) {
        if (!configuration.locale.getLanguage().equals("en")) {
            throw new UnsupportedOperationException("grimsey has the plural rules of English only");
        }
        Map<Integer, TypedValue> items = items("Plural resource", id);
        TypedValue item = items.getOrDefault(Math.abs(quantity) == 1 ? QUANTITY_ONE : QUANTITY_OTHER, items.get(QUANTITY_OTHER));
        if (item == null) throw new NotFoundException("Plural resource ID #0x" + Integer.toHexString(id) + " quantity=" + quantity);
        return followed(item).coerceToString();
    }

    public String getQuantityString(int id, int quantity) {
        return getQuantityText(id, quantity).toString();
    }

    public String getQuantityString(int id, int quantity, Object... arguments) {
        return String.format(configuration.locale, getQuantityString(id, quantity), arguments);
    }

    public int getInteger(int id) {
        return value("Resource", id, TypedValue.TYPE_FIRST_INT, TypedValue.TYPE_LAST_INT).data;
    }

    public boolean getBoolean(int id) {
        return getInteger(id) != 0;
    }

    public int getColor(int id) {
        return getInteger(id);
    }

    public float getFloat(int id) {
        return value("Resource", id, TypedValue.TYPE_FLOAT, TypedValue.TYPE_FLOAT).getFloat();
    }

    private int dimension(int id) {
        return value("Resource", id, TypedValue.TYPE_DIMENSION, TypedValue.TYPE_DIMENSION).data;
    }

    public float getDimension(int id) {
        return TypedValue.complexToDimension(dimension(id), metrics);
    }

    public int getDimensionPixelOffset(int id) {
        return (int) getDimension(id);
    }

    public int getDimensionPixelSize(int id) {
        return TypedValue.complexToDimensionPixelSize(dimension(id), metrics);
    }

    private String file(int id) {
        return value("Resource", id, TypedValue.TYPE_STRING, TypedValue.TYPE_STRING).string.toString();
    }

    public InputStream openRawResource(int id) {
        try {
            return new ByteArrayInputStream(Apk.read(file(id), file(id)));
        } catch (IOException cause) {
            throw new NotFoundException("File " + file(id) + " from resource ID #0x" + Integer.toHexString(id), cause);
        }
    }

    public XmlResourceParser getXml(int id) {
        try {
            return Apk.parse(file(id));
        } catch (IOException cause) {
            throw new NotFoundException("File " + file(id) + " from resource ID #0x" + Integer.toHexString(id), cause);
        }
    }

    public XmlResourceParser getLayout(int id) {
        return getXml(id);
    }

    public XmlResourceParser getAnimation(int id) {
        return getXml(id);
    }

    /** The name may bring its own package and type, as in {@code pkg:string/title}. */
    public int getIdentifier(String name, String type, String packageName) {
        if (name.matches("[0-9]{1,10}")) return (int) Long.parseLong(name);
        String rest = name.startsWith("@") ? name.substring(1) : name;
        int colon = rest.indexOf(':'), slash = rest.indexOf('/');
        return ResourceTable.get().idOf(colon < 0 ? packageName : rest.substring(0, colon),
                slash <= colon ? type : rest.substring(colon + 1, slash), rest.substring(Math.max(colon, slash) + 1));
    }

    private ResourceTable.Entry named(int id) {
        return entry("Unable to find resource", id);
    }

    public String getResourcePackageName(int id) {
        return named(id).packageName();
    }

    public String getResourceTypeName(int id) {
        return named(id).type();
    }

    public String getResourceEntryName(int id) {
        return named(id).name();
    }

    public String getResourceName(int id) {
        return getResourcePackageName(id) + ':' + getResourceTypeName(id) + '/' + getResourceEntryName(id);
    }
}
