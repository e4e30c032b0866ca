package android.util;

import grimsey.android.TextXmlParser;
import org.xmlpull.v1.XmlPullParser;
import org.xmlpull.v1.XmlPullParserException;

public class Xml {
    private Xml() {}

    public static XmlPullParser newPullParser() {
        try {
            XmlPullParser parser = new TextXmlParser();
            parser.setFeature(XmlPullParser.FEATURE_PROCESS_NAMESPACES, true);
            return parser;
        } catch (XmlPullParserException impossible) {
            throw new AssertionError(impossible);
        }
    }

    public static AttributeSet asAttributeSet(XmlPullParser parser) {
        if (parser instanceof AttributeSet set) return set;
        throw new UnsupportedOperationException("grimsey has Xml.asAttributeSet only for compiled XML");
    }
}
