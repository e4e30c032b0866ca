package org.xmlpull.v1;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;

public interface XmlPullParser {
    String NO_NAMESPACE = "";
    int START_DOCUMENT = 0, END_DOCUMENT = 1, START_TAG = 2, END_TAG = 3, TEXT = 4, CDSECT = 5, ENTITY_REF = 6;
    int IGNORABLE_WHITESPACE = 7, PROCESSING_INSTRUCTION = 8, COMMENT = 9, DOCDECL = 10;
    String[] TYPES = {
        "START_DOCUMENT", "END_DOCUMENT", "START_TAG", "END_TAG", "TEXT", "CDSECT", "ENTITY_REF", "IGNORABLE_WHITESPACE",
        "PROCESSING_INSTRUCTION", "COMMENT", "DOCDECL"
    };
    String FEATURE_PROCESS_NAMESPACES = "http://xmlpull.org/v1/doc/features.html#process-namespaces";
    String FEATURE_REPORT_NAMESPACE_ATTRIBUTES = "http://xmlpull.org/v1/doc/features.html#report-namespace-prefixes";
    String FEATURE_PROCESS_DOCDECL = "http://xmlpull.org/v1/doc/features.html#process-docdecl";

    void setFeature(String name, boolean isOn) throws XmlPullParserException;
    boolean getFeature(String name);
    void setProperty(String name, Object value) throws XmlPullParserException;
    Object getProperty(String name);
    void setInput(Reader in) throws XmlPullParserException;
    void setInput(InputStream in, String encoding) throws XmlPullParserException;
    String getInputEncoding();

    int next() throws XmlPullParserException, IOException;
    int nextToken() throws XmlPullParserException, IOException;
    int nextTag() throws XmlPullParserException, IOException;
    String nextText() throws XmlPullParserException, IOException;
    void require(int type, String namespace, String name) throws XmlPullParserException, IOException;

    int getEventType() throws XmlPullParserException;
    int getDepth();
    int getLineNumber();
    int getColumnNumber();
    String getPositionDescription();
    boolean isWhitespace() throws XmlPullParserException;
    boolean isEmptyElementTag() throws XmlPullParserException;
    String getText();
    char[] getTextCharacters(int[] startAndLength);
    String getName();
    String getPrefix();
    String getNamespace();
    String getNamespace(String prefix);

    int getAttributeCount();
    String getAttributeNamespace(int index);
    String getAttributeName(int index);
    String getAttributePrefix(int index);
    String getAttributeType(int index);
    boolean isAttributeDefault(int index);
    String getAttributeValue(int index);
    String getAttributeValue(String namespace, String name);
}
