package grimsey.android;

import java.io.IOException;
import org.xmlpull.v1.XmlPullParser;
import org.xmlpull.v1.XmlPullParserException;

/** What follows from a parser's events, whether they come from text or from a compiled file. */
abstract class PullParser implements XmlPullParser {
    int indexOf(String namespace, String name) {
        for (int index = 0; index < getAttributeCount(); index++) {
            if (name.equals(getAttributeName(index)) && isIn(namespace, getAttributeNamespace(index))) return index;
        }
        return -1;
    }

    boolean isIn(String wanted, String namespace) {
        return wanted == null || wanted.equals(namespace);
    }

    XmlPullParserException error(String message) {
        return new XmlPullParserException(message, this, null);
    }

    @Override
    public String getAttributeValue(String namespace, String name) {
        int index = indexOf(namespace, name);
        return index < 0 ? null : getAttributeValue(index);
    }

    @Override
    public String getAttributeType(int index) {
        return "CDATA";
    }

    @Override
    public boolean isAttributeDefault(int index) {
        return false;
    }

    @Override
    public Object getProperty(String name) {
        return null;
    }

    @Override
    public void setProperty(String name, Object value) throws XmlPullParserException {
        throw error("unsupported property: " + name);
    }

    @Override
    public char[] getTextCharacters(int[] startAndLength) {
        String text = getText();
        startAndLength[0] = text == null ? -1 : 0;
        startAndLength[1] = text == null ? -1 : text.length();
        return text == null ? null : text.toCharArray();
    }

    @Override
    public boolean isWhitespace() throws XmlPullParserException {
        if (getText() == null) throw error("Wrong event type");
        return getText().chars().allMatch(letter -> letter <= ' ');
    }

    @Override
    public void require(int type, String namespace, String name) throws XmlPullParserException {
        if (type != getEventType() || namespace != null && !namespace.equals(getNamespace())
                || name != null && !name.equals(getName())) {
            throw error("expected: " + TYPES[type] + " {" + namespace + "}" + name);
        }
    }

    @Override
    public int nextTag() throws XmlPullParserException, IOException {
        int type = next();
        if (type == TEXT && isWhitespace()) type = next();
        if (type != START_TAG && type != END_TAG) throw error("unexpected type");
        return type;
    }

    @Override
    public String nextText() throws XmlPullParserException, IOException {
        if (getEventType() != START_TAG) throw error("precondition: START_TAG");
        String text = next() == TEXT ? getText() : null;
        if (text != null) next();
        if (getEventType() != END_TAG) throw error("END_TAG expected");
        return text == null ? "" : text;
    }
}
