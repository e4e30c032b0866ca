package grimsey.android;

import android.content.res.XmlResourceParser;
import android.util.TypedValue;
import java.io.InputStream;
import java.io.Reader;
import java.util.List;
import java.util.Objects;
import org.xmlpull.v1.XmlPullParserException;

/** The events of a compiled XML file. As on Android, the start of the document is an event too. */
final class BinaryXmlParser extends PullParser implements XmlResourceParser {
    private final List<BinaryXml.Node> events;
    private int position = -2, depth;

    BinaryXmlParser(BinaryXml file) {
        events = file.events;
    }

    private BinaryXml.Node node() {
        return position >= 0 && position < events.size() ? events.get(position) : null;
    }

    private BinaryXml.Attribute attribute(int index) {
        return node().attributes().get(index);
    }

    @Override
    public int next() {
        if (getEventType() == END_TAG) depth--;
        if (position < events.size()) position++;
        if (getEventType() == START_TAG) depth++;
        return getEventType();
    }

    @Override
    public int nextToken() {
        return next();
    }

    @Override
    public int getEventType() {
        return position < 0 ? START_DOCUMENT : node() == null ? END_DOCUMENT : node().type();
    }

    @Override
    public int getDepth() {
        return depth;
    }

    @Override
    public int getLineNumber() {
        return node() == null ? -1 : node().line();
    }

    @Override
    public int getColumnNumber() {
        return -1;
    }

    @Override
    public String getPositionDescription() {
        return "Binary XML file line #" + getLineNumber();
    }

    @Override
    public String getName() {
        return node() == null || node().type() == TEXT ? null : node().name();
    }

    @Override
    public String getText() {
        return getEventType() == TEXT ? node().name() : null;
    }

    @Override
    public String getNamespace() {
        return node() == null ? "" : Objects.toString(node().namespace(), "");
    }

    @Override
    public boolean isEmptyElementTag() {
        return false;
    }

    @Override
    public int getAttributeCount() {
        return getEventType() == START_TAG ? node().attributes().size() : -1;
    }

    @Override
    public String getAttributeNamespace(int index) {
        return Objects.toString(attribute(index).namespace(), "");
    }

    @Override
    public String getAttributeName(int index) {
        return attribute(index).name();
    }

    @Override
    public int getAttributeNameResource(int index) {
        return attribute(index).id();
    }

    /** Here a null namespace means none, and not any. */
    @Override
    boolean isIn(String wanted, String namespace) {
        return Objects.toString(wanted, "").equals(namespace);
    }

    @Override
    public String getAttributeValue(int index) {
        BinaryXml.Attribute attribute = attribute(index);
        return attribute.raw() != null ? attribute.raw() : (String) attribute.value().coerceToString();
    }

    @Override
    public int getAttributeIntValue(int index, int fallback) {
        TypedValue value = attribute(index).value();
        return value.type >= TypedValue.TYPE_FIRST_INT && value.type <= TypedValue.TYPE_LAST_INT ? value.data : fallback;
    }

    @Override
    public boolean getAttributeBooleanValue(int index, boolean fallback) {
        return getAttributeIntValue(index, fallback ? 1 : 0) != 0;
    }

    @Override
    public int getAttributeResourceValue(int index, int fallback) {
        TypedValue value = attribute(index).value();
        return value.type == TypedValue.TYPE_REFERENCE ? value.data : fallback;
    }

    @Override
    public float getAttributeFloatValue(int index, float fallback) {
        TypedValue value = attribute(index).value();
        if (value.type != TypedValue.TYPE_FLOAT) throw new RuntimeException("not a float!");
        return value.getFloat();
    }

    @Override
    public int getAttributeIntValue(String namespace, String name, int fallback) {
        int index = indexOf(namespace, name);
        return index < 0 ? fallback : getAttributeIntValue(index, fallback);
    }

    @Override
    public boolean getAttributeBooleanValue(String namespace, String name, boolean fallback) {
        return getAttributeIntValue(namespace, name, fallback ? 1 : 0) != 0;
    }

    @Override
    public int getAttributeResourceValue(String namespace, String name, int fallback) {
        int index = indexOf(namespace, name);
        return index < 0 ? fallback : getAttributeResourceValue(index, fallback);
    }

    @Override
    public float getAttributeFloatValue(String namespace, String name, float fallback) {
        int index = indexOf(namespace, name);
        return index < 0 ? fallback : getAttributeFloatValue(index, fallback);
    }

    @Override
    public boolean getFeature(String name) {
        return FEATURE_PROCESS_NAMESPACES.equals(name) || FEATURE_REPORT_NAMESPACE_ATTRIBUTES.equals(name);
    }

    @Override
    public void setFeature(String name, boolean isOn) throws XmlPullParserException {
        if (!isOn || !getFeature(name)) throw error("Unsupported feature: " + name);
    }

    @Override
    public String getInputEncoding() {
        return null;
    }

    @Override
    public void setInput(Reader in) throws XmlPullParserException {
        throw error("setInput() not supported");
    }

    @Override
    public void setInput(InputStream in, String encoding) throws XmlPullParserException {
        throw error("setInput() not supported");
    }

    @Override
    public String getPrefix() {
        throw new RuntimeException("getPrefix not supported");
    }

    @Override
    public String getAttributePrefix(int index) {
        throw new RuntimeException("getAttributePrefix not supported");
    }

    @Override
    public String getNamespace(String prefix) {
        throw new RuntimeException("getNamespace() not supported");
    }

    @Override
    public void close() {
        position = events.size();
    }
}
