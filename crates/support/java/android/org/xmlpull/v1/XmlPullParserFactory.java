package org.xmlpull.v1;

import grimsey.android.TextXmlParser;
import java.util.HashMap;
import java.util.Map;

public class XmlPullParserFactory {
    private final Map<String, Boolean> features = new HashMap<>();

    protected XmlPullParserFactory() {}

    public static XmlPullParserFactory newInstance() throws XmlPullParserException {
        return new XmlPullParserFactory();
    }

    public void setFeature(String name, boolean isOn) throws XmlPullParserException {
        features.put(name, isOn);
    }

    public boolean getFeature(String name) {
        return features.getOrDefault(name, false);
    }

    public void setNamespaceAware(boolean isAware) {
        features.put(XmlPullParser.FEATURE_PROCESS_NAMESPACES, isAware);
    }

    public boolean isNamespaceAware() {
        return getFeature(XmlPullParser.FEATURE_PROCESS_NAMESPACES);
    }

    public XmlPullParser newPullParser() throws XmlPullParserException {
        XmlPullParser parser = new TextXmlParser();
        for (Map.Entry<String, Boolean> feature : features.entrySet()) {
            if (feature.getValue()) parser.setFeature(feature.getKey(), true);
        }
        return parser;
    }
}
