package android.content.pm;

import android.content.res.Resources;
import android.content.res.XmlResourceParser;
import android.os.Bundle;

public class PackageItemInfo {
    public String name, packageName;
    public int labelRes, icon;
    public CharSequence nonLocalizedLabel;
    public Bundle metaData;

    public CharSequence loadLabel(PackageManager manager) {
        if (nonLocalizedLabel != null) return nonLocalizedLabel;
        return labelRes != 0 ? Resources.getSystem().getString(labelRes).trim() : name != null ? name : packageName;
    }

    public XmlResourceParser loadXmlMetaData(PackageManager manager, String key) {
        int id = metaData == null ? 0 : metaData.getInt(key);
        return id == 0 ? null : Resources.getSystem().getXml(id);
    }
}
