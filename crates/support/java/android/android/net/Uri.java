package android.net;

import android.os.Parcel;
import android.os.Parcelable;
import grimsey.android.Creators;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;

/** An RFC 2396 reference. As on Android nothing is validated, so odd text gives odd parts and no exception. */
public class Uri implements Parcelable, Comparable<Uri> {
    public static final Uri EMPTY = parse("");
    public static final Creator<Uri> CREATOR =
            new Creators<>(Uri[]::new, in -> in.readInt() == 0 ? null : parse(in.readString()));

    private static final String UNRESERVED_MARKS = "_-!.~'()*";

    private final String text;
    private final String scheme;
    /** The parts are kept encoded, and are null where absent. */
    private final String specific, authority, path, query, fragment;

    private Uri(String text) {
        this.text = Objects.requireNonNull(text, "uriString");
        // The first colon ends the scheme wherever it is, even in a path or a query.
        int colon = text.indexOf(':');
        scheme = colon < 0 ? null : text.substring(0, colon);
        fragment = after(text.substring(colon + 1), '#');
        specific = before(text.substring(colon + 1), '#');
        query = after(specific, '?');
        String located = before(specific, '?');
        authority = located.startsWith("//") ? before(before(located.substring(2), '/'), '\\') : null;
        path = isOpaque() ? null : located.substring(authority == null ? 0 : 2 + authority.length());
    }

    /** For a built URI, whose text might not parse into the same parts. */
    private Uri(String scheme, String opaque, String authority, String path, String query, String fragment) {
        this.scheme = scheme;
        this.authority = authority;
        this.path = path;
        this.query = query;
        this.fragment = fragment;
        specific = opaque != null ? opaque : (authority == null ? "" : "//" + authority) + path + marked('?', query);
        text = (scheme == null ? "" : scheme + ':') + specific + marked('#', fragment);
    }

    public static Uri parse(String text) {
        return new Uri(text);
    }

    public static Uri fromFile(File file) {
        return new Builder().scheme("file").authority("").path(file.getAbsolutePath()).build();
    }

    public static Uri fromParts(String scheme, String specific, String fragment) {
        Builder builder = new Builder().scheme(Objects.requireNonNull(scheme, "scheme"));
        return builder.opaquePart(Objects.requireNonNull(specific, "ssp")).fragment(fragment).build();
    }

    public static Uri withAppendedPath(Uri base, String encodedSegment) {
        return base.buildUpon().appendEncodedPath(encodedSegment).build();
    }

    public boolean isHierarchical() {
        return scheme == null || path != null || specific.startsWith("/");
    }

    public boolean isOpaque() {
        return !isHierarchical();
    }

    public boolean isRelative() {
        return scheme == null;
    }

    public boolean isAbsolute() {
        return scheme != null;
    }

    public String getScheme() {
        return scheme;
    }

    public String getEncodedSchemeSpecificPart() {
        return specific;
    }

    public String getSchemeSpecificPart() {
        return decode(specific);
    }

    public String getEncodedAuthority() {
        return authority;
    }

    public String getAuthority() {
        return decode(authority);
    }

    public String getEncodedPath() {
        return path;
    }

    public String getPath() {
        return decode(path);
    }

    public String getEncodedQuery() {
        return query;
    }

    public String getQuery() {
        return decode(query);
    }

    public String getEncodedFragment() {
        return fragment;
    }

    public String getFragment() {
        return decode(fragment);
    }

    public String getEncodedUserInfo() {
        int at = authority == null ? -1 : authority.lastIndexOf('@');
        return at < 0 ? null : authority.substring(0, at);
    }

    public String getUserInfo() {
        return decode(getEncodedUserInfo());
    }

    public String getHost() {
        return authority == null ? null : decode(authority.substring(authority.lastIndexOf('@') + 1, hostEnd()));
    }

    public int getPort() {
        if (authority == null || hostEnd() == authority.length()) return -1;
        try {
            return Integer.parseInt(authority.substring(hostEnd() + 1));
        } catch (NumberFormatException emptyOrHuge) {
            return -1;
        }
    }

    private int hostEnd() {
        int colon = authority.lastIndexOf(':');
        boolean hasPort = colon >= 0 && authority.substring(colon + 1).chars().allMatch(c -> c >= '0' && c <= '9');
        return hasPort ? colon : authority.length();
    }

    public List<String> getPathSegments() {
        List<String> segments = new ArrayList<>();
        for (String segment : Objects.toString(path, "").split("/")) {
            if (!segment.isEmpty()) segments.add(decode(segment));
        }
        return Collections.unmodifiableList(segments);
    }

    public String getLastPathSegment() {
        List<String> segments = getPathSegments();
        return segments.isEmpty() ? null : segments.get(segments.size() - 1);
    }

    private String[] parameters() {
        if (isOpaque()) throw new UnsupportedOperationException("This isn't a hierarchical URI.");
        return query == null ? new String[0] : query.split("&", -1);
    }

    private List<String> encodedValues(String key) {
        String wanted = encode(Objects.requireNonNull(key, "key"));
        List<String> values = new ArrayList<>();
        for (String parameter : parameters()) {
            if (before(parameter, '=').equals(wanted)) values.add(Objects.toString(after(parameter, '='), ""));
        }
        return values;
    }

    public Set<String> getQueryParameterNames() {
        Set<String> names = new LinkedHashSet<>();
        String[] parameters = parameters();
        // A last ampersand starts no name.
        int count = parameters.length - (query != null && query.endsWith("&") ? 1 : 0);
        for (int index = 0; index < count; index++) names.add(decode(before(parameters[index], '=')));
        return Collections.unmodifiableSet(names);
    }

    public List<String> getQueryParameters(String key) {
        return encodedValues(key).stream().map(Uri::decode).toList();
    }

    /** Only this one reads a plus as a space. */
    public String getQueryParameter(String key) {
        List<String> values = encodedValues(key);
        return values.isEmpty() ? null : decode(values.get(0).replace('+', ' '));
    }

    public boolean getBooleanQueryParameter(String key, boolean fallback) {
        String value = getQueryParameter(key);
        return value == null ? fallback : !value.equalsIgnoreCase("false") && !value.equals("0");
    }

    public Uri normalizeScheme() {
        String lower = scheme == null ? null : scheme.toLowerCase(Locale.ROOT);
        return Objects.equals(lower, scheme) ? this : buildUpon().scheme(lower).build();
    }

    public Builder buildUpon() {
        Builder builder = new Builder().scheme(scheme).encodedFragment(fragment);
        if (isOpaque()) return builder.encodedOpaquePart(specific);
        return builder.encodedAuthority(authority).encodedPath(path).encodedQuery(query);
    }

    @Override
    public int describeContents() {
        return 0;
    }

    @Override
    public void writeToParcel(Parcel out, int flags) {
        writeToParcel(out, this);
    }

    public static void writeToParcel(Parcel out, Uri uri) {
        out.writeInt(uri == null ? 0 : 1);
        if (uri != null) out.writeString(uri.text);
    }

    @Override
    public String toString() {
        return text;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Uri uri && text.equals(uri.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public int compareTo(Uri other) {
        return text.compareTo(other.text);
    }

    public static String encode(String text) {
        return encode(text, null);
    }

    public static String encode(String text, String allowed) {
        if (text == null) return null;
        StringBuilder encoded = new StringBuilder();
        HexFormat escapes = HexFormat.of().withPrefix("%").withUpperCase();
        for (int point : text.codePoints().toArray()) {
            boolean isPlain = point < 128 && Character.isLetterOrDigit(point) || UNRESERVED_MARKS.indexOf(point) >= 0
                    || allowed != null && allowed.indexOf(point) >= 0;
            String letter = Character.toString(point);
            encoded.append(isPlain ? letter : escapes.formatHex(letter.getBytes(StandardCharsets.UTF_8)));
        }
        return encoded.toString();
    }

    /** A broken escape becomes U+FFFD. */
    public static String decode(String text) {
        if (text == null || text.indexOf('%') < 0) return text;
        StringBuilder decoded = new StringBuilder();
        for (int at = 0; at < text.length(); ) {
            ByteArrayOutputStream run = new ByteArrayOutputStream();
            for (; isEscape(text, at); at += 3) run.write(HexFormat.fromHexDigits(text, at + 1, at + 3));
            decoded.append(run.toString(StandardCharsets.UTF_8));
            if (at < text.length()) {
                char letter = text.charAt(at++);
                decoded.append(letter == '%' ? '\ufffd' : letter);
            }
        }
        return decoded.toString();
    }

    private static boolean isEscape(String text, int at) {
        return at + 2 < text.length() && text.charAt(at) == '%' && HexFormat.isHexDigit(text.charAt(at + 1))
                && HexFormat.isHexDigit(text.charAt(at + 2));
    }

    private static String before(String text, char mark) {
        int at = text.indexOf(mark);
        return at < 0 ? text : text.substring(0, at);
    }

    private static String after(String text, char mark) {
        int at = text.indexOf(mark);
        return at < 0 ? null : text.substring(at + 1);
    }

    private static String marked(char mark, String part) {
        return part == null || part.isEmpty() ? "" : mark + part;
    }

    /** Setting a hierarchical part drops the opaque one. */
    public static final class Builder {
        private String scheme, opaque, authority, path, query, fragment;

        public Builder scheme(String scheme) {
            this.scheme = scheme;
            return this;
        }

        public Builder opaquePart(String opaque) {
            return encodedOpaquePart(encode(opaque));
        }

        public Builder encodedOpaquePart(String opaque) {
            this.opaque = opaque;
            return this;
        }

        public Builder authority(String authority) {
            return encodedAuthority(encode(authority));
        }

        public Builder encodedAuthority(String authority) {
            opaque = null;
            this.authority = authority;
            return this;
        }

        public Builder path(String path) {
            return encodedPath(encode(path, "/"));
        }

        public Builder encodedPath(String path) {
            opaque = null;
            this.path = path;
            return this;
        }

        public Builder query(String query) {
            return encodedQuery(encode(query));
        }

        public Builder encodedQuery(String query) {
            opaque = null;
            this.query = query;
            return this;
        }

        public Builder fragment(String fragment) {
            return encodedFragment(encode(fragment));
        }

        public Builder encodedFragment(String fragment) {
            this.fragment = fragment;
            return this;
        }

        public Builder appendPath(String segment) {
            return appendEncodedPath(encode(segment));
        }

        public Builder appendEncodedPath(String segment) {
            String start = Objects.toString(path, "");
            return encodedPath(start + (start.endsWith("/") ? "" : "/") + segment);
        }

        public Builder appendQueryParameter(String key, String value) {
            String start = query == null || query.isEmpty() ? "" : query + '&';
            return encodedQuery(start + encode(key) + '=' + encode(value));
        }

        public Builder clearQuery() {
            return encodedQuery(null);
        }

        public Uri build() {
            if (opaque != null) {
                if (scheme == null) throw new UnsupportedOperationException("An opaque URI must have a scheme.");
                return new Uri(scheme, opaque, null, null, null, fragment);
            }
            String whole = Objects.toString(path, "");
            if ((scheme != null || authority != null) && !whole.isEmpty() && !whole.startsWith("/")) whole = '/' + whole;
            return new Uri(scheme, null, authority, whole, query, fragment);
        }

        @Override
        public String toString() {
            return build().toString();
        }
    }
}
