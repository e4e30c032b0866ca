package android.util;

public interface AttributeSet {
    int getAttributeCount();
    String getAttributeNamespace(int index);
    String getAttributeName(int index);
    int getAttributeNameResource(int index);
    String getPositionDescription();

    String getAttributeValue(int index);
    int getAttributeIntValue(int index, int fallback);
    boolean getAttributeBooleanValue(int index, boolean fallback);
    int getAttributeResourceValue(int index, int fallback);
    float getAttributeFloatValue(int index, float fallback);

    String getAttributeValue(String namespace, String name);
    int getAttributeIntValue(String namespace, String name, int fallback);
    boolean getAttributeBooleanValue(String namespace, String name, boolean fallback);
    int getAttributeResourceValue(String namespace, String name, int fallback);
    float getAttributeFloatValue(String namespace, String name, float fallback);
}
