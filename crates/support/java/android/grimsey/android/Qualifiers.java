package grimsey.android;

import android.content.res.Configuration;
import android.os.Build;
import android.util.DisplayMetrics;
import java.util.Locale;
import java.util.Set;

/** Choosing among a resource's configurations, for the made-up device: an upright phone in the daytime. */
final class Qualifiers {
    private final Chunk type;
    private final int size;

    /** The configuration is in the header of a chunk of entries. */
    Qualifiers(Chunk type) {
        this.type = type;
        size = type.i32(20);
    }

    /** An older file has a shorter configuration. */
    private int u8(int offset) {
        return offset < size ? type.u8(20 + offset) : 0;
    }

    private int u16(int offset) {
        return u8(offset) | u8(offset + 1) << 8;
    }

    /** Two letters, or three of five bits each. */
    private String code(int offset, char base) {
        int first = u8(offset), second = u8(offset + 1);
        if (first < 0x80) return first == 0 ? "" : "" + (char) first + (char) second;
        int packed = first << 8 | second;
        return "" + (char) (base + (packed & 31)) + (char) (base + (packed >> 5 & 31)) + (char) (base + (packed >> 10 & 31));
    }

    /** How well it suits the device, to be compared in order. Null if it contradicts it. */
    int[] rank(Configuration device) {
        String language = code(8, 'a'), country = code(10, '0');
        int orientation = u8(12), density = u16(14), sdk = u16(24), layout = u8(28), mode = u8(29);
        int smallest = u16(30), width = u16(32), height = u16(34);
        boolean isOwnCountry = country.equals(device.locale.getCountry());
        // The default strings count as American English, and so come before another country's.
        boolean prefersDefault = language.equals("en") && !country.isEmpty() && !isOwnCountry
                && Set.of("", "US").contains(device.locale.getCountry());
        boolean fits = u16(4) == 0 && u16(6) == 0 && !prefersDefault
                && (language.isEmpty() || Locale.forLanguageTag(language).getLanguage().equals(device.locale.getLanguage()))
                && (orientation == 0 || orientation == device.orientation) && sdk <= Build.VERSION.SDK_INT
                && (layout & 0xf) <= 2 && (layout & 0x30) != 0x20 && (layout & 0xc0) != 0x80 && (u8(48) & 3) != 2
                && (mode & 0xf) <= 1 && ((mode & 0x30) == 0 || (mode & 0x30) == (device.uiMode & 0x30))
                && smallest <= device.smallestScreenWidthDp && width <= device.screenWidthDp && height <= device.screenHeightDp;
        if (!fits) return null;
        int locale = language.isEmpty() ? 0 : country.isEmpty() ? 2 : isOwnCountry ? 3 : 1;
        return new int[] {locale, layout & 0xc0, smallest, width + height, layout & 0xf, orientation, mode,
            densityRank(density, device.densityDpi), sdk};
    }

    /** A vector is best, then the least density that is enough, then the greatest. */
    private static int densityRank(int density, int wanted) {
        if (density == 0xfffe) return Integer.MAX_VALUE;
        int own = density == 0 ? DisplayMetrics.DENSITY_DEFAULT : density;
        return own >= wanted ? 0x20000 - own : own;
    }
}
