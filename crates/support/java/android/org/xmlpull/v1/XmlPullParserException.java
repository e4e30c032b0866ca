package org.xmlpull.v1;

public class XmlPullParserException extends Exception {
    protected Throwable detail;
    protected int row = -1, column = -1;

    public XmlPullParserException(String message) {
        super(message);
    }

    public XmlPullParserException(String message, XmlPullParser parser, Throwable detail) {
        super((message == null ? "" : message + " ")
                + (parser == null ? "" : "(position:" + parser.getPositionDescription() + ") ")
                + (detail == null ? "" : "caused by: " + detail));
        this.detail = detail;
        if (parser != null) {
            row = parser.getLineNumber();
            column = parser.getColumnNumber();
        }
    }

    public Throwable getDetail() {
        return detail;
    }

    public int getLineNumber() {
        return row;
    }

    public int getColumnNumber() {
        return column;
    }
}
