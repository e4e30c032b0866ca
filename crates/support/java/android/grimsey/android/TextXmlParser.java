package grimsey.android;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.xmlpull.v1.XmlPullParserException;

/** {@code XmlPullParser} over the JDK's StAX reader. It reads no DTD, and so opens no other file. */
public final class TextXmlParser extends PullParser {
    private record Attribute(String namespace, String prefix, String name, String value) {}

    private XMLStreamReader reader;
    private Reader characters;
    private InputStream bytes;
    private String encoding;
    private boolean hasNamespaces;

    private int type, depth, line = 1, column = 1;
    private String namespace, prefix, name, text;
    private List<Attribute> attributes = List.of();
    /** Whether the reader stands at an event that has not been reported, as it does after a run of text. */
    private boolean isAhead;
    private boolean isEmptyElement;

    @Override
    public void setFeature(String feature, boolean isOn) throws XmlPullParserException {
        if (FEATURE_PROCESS_NAMESPACES.equals(feature)) {
            hasNamespaces = isOn;
        } else if (isOn && !FEATURE_PROCESS_DOCDECL.equals(feature)) {
            throw error("grimsey's XmlPullParser lacks the feature " + feature);
        }
    }

    @Override
    public boolean getFeature(String feature) {
        return hasNamespaces && FEATURE_PROCESS_NAMESPACES.equals(feature);
    }

    @Override
    public void setInput(Reader in) {
        reset(in, null, null);
    }

    @Override
    public void setInput(InputStream in, String charset) {
        if (in == null) throw new IllegalArgumentException("is == null");
        reset(null, in, charset);
    }

    private void reset(Reader characters, InputStream bytes, String encoding) {
        this.characters = characters;
        this.bytes = bytes;
        this.encoding = encoding;
        reader = null;
        type = START_DOCUMENT;
        depth = 0;
        isAhead = false;
    }

    private XMLStreamReader open() throws XMLStreamException, XmlPullParserException {
        if (characters == null && bytes == null) throw error("setInput() must be called first.");
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.IS_NAMESPACE_AWARE, hasNamespaces);
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        if (characters != null) return factory.createXMLStreamReader(characters);
        return encoding == null ? factory.createXMLStreamReader(bytes) : factory.createXMLStreamReader(bytes, encoding);
    }

    @Override
    public int next() throws XmlPullParserException, IOException {
        return advance(false);
    }

    @Override
    public int nextToken() throws XmlPullParserException, IOException {
        return advance(true);
    }

    private int advance(boolean wantsAll) throws XmlPullParserException, IOException {
        if (type == END_DOCUMENT) return type;
        if (type == END_TAG) depth--;
        namespace = prefix = name = text = null;
        try {
            if (reader == null) reader = open();
            return type = read(wantsAll);
        } catch (XMLStreamException cause) {
            if (cause.getNestedException() instanceof IOException failure) throw failure;
            throw new XmlPullParserException(cause.getMessage(), this, cause);
        }
    }

    private int read(boolean wantsAll) throws XMLStreamException {
        StringBuilder run = new StringBuilder();
        while (true) {
            int event = isAhead ? reader.getEventType() : reader.next();
            isAhead = false;
            switch (event) {
                case XMLStreamConstants.CHARACTERS, XMLStreamConstants.CDATA, XMLStreamConstants.SPACE -> run.append(reader.getText());
                case XMLStreamConstants.START_ELEMENT, XMLStreamConstants.END_ELEMENT, XMLStreamConstants.END_DOCUMENT -> {
                    if (run.length() > 0) return endText(run);
                    return event == XMLStreamConstants.END_DOCUMENT ? END_DOCUMENT : readTag();
                }
                case XMLStreamConstants.COMMENT -> {
                    if (!wantsAll) continue;
                    if (run.length() > 0) return endText(run);
                    text = reader.getText();
                    return COMMENT;
                }
                default -> {}
            }
        }
    }

    private int endText(StringBuilder run) {
        isAhead = true;
        text = run.toString();
        return TEXT;
    }

    private int readTag() throws XMLStreamException {
        line = reader.getLocation().getLineNumber();
        column = reader.getLocation().getColumnNumber();
        namespace = Objects.toString(reader.getNamespaceURI(), "");
        prefix = prefixOf(reader.getPrefix());
        name = nameOf(reader.getPrefix(), reader.getLocalName());
        if (reader.isEndElement()) return END_TAG;
        depth++;
        attributes = new ArrayList<>();
        for (int index = 0; index < reader.getAttributeCount(); index++) {
            String own = reader.getAttributePrefix(index);
            attributes.add(new Attribute(Objects.toString(reader.getAttributeNamespace(index), ""), prefixOf(own),
                    nameOf(own, reader.getAttributeLocalName(index)), reader.getAttributeValue(index)));
        }
        isEmptyElement = false;
        return START_TAG;
    }

    private String prefixOf(String written) {
        return hasNamespaces && written != null && !written.isEmpty() ? written : null;
    }

    private String nameOf(String written, String local) {
        return hasNamespaces || written == null || written.isEmpty() ? local : written + ':' + local;
    }

    /** An empty element's two events are at one place. */
    @Override
    public boolean isEmptyElementTag() throws XmlPullParserException {
        if (type != START_TAG) throw error("Wrong event type");
        if (isAhead) return isEmptyElement;
        try {
            isAhead = true;
            return isEmptyElement = reader.next() == XMLStreamConstants.END_ELEMENT
                    && reader.getLocation().getLineNumber() == line && reader.getLocation().getColumnNumber() == column;
        } catch (XMLStreamException cause) {
            throw new XmlPullParserException(cause.getMessage(), this, cause);
        }
    }

    @Override
    public int getEventType() {
        return type;
    }

    @Override
    public int getDepth() {
        return depth;
    }

    @Override
    public int getLineNumber() {
        return line;
    }

    @Override
    public int getColumnNumber() {
        return column;
    }

    @Override
    public String getPositionDescription() {
        return TYPES[type] + "@" + line + ":" + column;
    }

    @Override
    public String getInputEncoding() {
        return encoding != null || reader == null ? encoding : reader.getEncoding();
    }

    @Override
    public String getName() {
        return name;
    }

    @Override
    public String getText() {
        return text;
    }

    @Override
    public String getPrefix() {
        return prefix;
    }

    @Override
    public String getNamespace() {
        return namespace;
    }

    @Override
    public String getNamespace(String wanted) {
        return reader == null ? null : reader.getNamespaceURI(Objects.toString(wanted, ""));
    }

    @Override
    public int getAttributeCount() {
        return type == START_TAG ? attributes.size() : -1;
    }

    @Override
    public String getAttributeNamespace(int index) {
        return attributes.get(index).namespace;
    }

    @Override
    public String getAttributePrefix(int index) {
        return attributes.get(index).prefix;
    }

    @Override
    public String getAttributeName(int index) {
        return attributes.get(index).name;
    }

    @Override
    public String getAttributeValue(int index) {
        return attributes.get(index).value;
    }
}
