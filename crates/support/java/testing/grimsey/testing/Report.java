package grimsey.testing;

import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** The results, as lines for people and as JUnit XML. */
final class Report {
    /** Each but a pass has the name of its XML element. */
    private enum Verdict { PASSED, FAILURE, ERROR, SKIPPED }

    /** {@code trace} starts with the exception's class and message. */
    private record Result(String type, String name, long nanos, Verdict verdict, String trace) {}

    /** Tests may replace the stream. */
    private final PrintStream out = System.out;
    private final List<Result> results = new ArrayList<>();

    synchronized void add(String type, String name, long nanos, Throwable failure, boolean isSkipped) {
        Verdict verdict = isSkipped ? Verdict.SKIPPED : failure == null ? Verdict.PASSED
                : failure instanceof AssertionError ? Verdict.FAILURE : Verdict.ERROR;
        StringWriter trace = new StringWriter();
        if (failure != null) failure.printStackTrace(new PrintWriter(trace));
        results.add(new Result(type, name, nanos, verdict, trace.toString()));
        out.println((isSkipped ? "skip " : failure == null ? "ok   " : "FAIL ") + printable(type + "." + name));
        trace.toString().lines().filter(line -> !line.matches("\\s+at (org\\.junit|grimsey|java\\.base/(jdk\\.internal|java\\.lang\\.reflect))\\..*"))
                .forEachOrdered(line -> out.println("     " + printable(line)));
    }

    /** Neither XML nor a terminal takes every character as text. */
    private static String printable(String text) {
        StringBuilder shown = new StringBuilder();
        for (int point : text.codePoints().toArray()) {
            boolean isText = point == '\n' || point == '\t' || !Character.isISOControl(point)
                    && Character.getType(point) != Character.SURROGATE && point != 0xfffe && point != 0xffff;
            shown.append(isText ? Character.toString(point) : String.format("\\u%04x", point));
        }
        return shown.toString();
    }

    private static long count(List<Result> results, Verdict verdict) {
        return results.stream().filter(result -> result.verdict == verdict).count();
    }

    /** Returns whether the run has passed. */
    synchronized boolean summarize(boolean hasJUnit) {
        if (results.isEmpty()) {
            System.err.println("grimsey: no tests were found" + (hasJUnit ? "" : ": -cp has neither JUnit 4 nor JUnit 5"));
            return false;
        }
        long failed = count(results, Verdict.FAILURE) + count(results, Verdict.ERROR);
        out.println(count(results, Verdict.PASSED) + " passed, " + failed + " failed, " + count(results, Verdict.SKIPPED) + " skipped");
        return failed == 0;
    }

    synchronized void write(File file) throws IOException {
        Map<String, List<Result>> suites = new TreeMap<>();
        for (Result result : results) suites.computeIfAbsent(result.type, type -> new ArrayList<>()).add(result);
        StringWriter text = new StringWriter();
        try {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
            xml.writeStartDocument("UTF-8", "1.0");
            start(xml, "testsuites", results);
            for (Map.Entry<String, List<Result>> suite : suites.entrySet()) {
                start(xml, "testsuite", suite.getValue());
                xml.writeAttribute("name", printable(suite.getKey()));
                for (Result result : suite.getValue()) write(xml, result);
                xml.writeEndElement();
            }
            xml.writeEndDocument();
            xml.close();
        } catch (XMLStreamException cause) {
            throw new IOException(cause);
        }
        Path folder = Files.createDirectories(file.toPath().getParent());
        Path draft = Files.writeString(folder.resolve(file.getName() + "." + ProcessHandle.current().pid()), text + "\n");
        Files.move(draft, file.toPath(), StandardCopyOption.ATOMIC_MOVE);
    }

    private static String seconds(long nanos) {
        return String.format(Locale.ROOT, "%.3f", nanos / 1e9);
    }

    private static void start(XMLStreamWriter xml, String element, List<Result> results) throws XMLStreamException {
        xml.writeCharacters("\n");
        xml.writeStartElement(element);
        xml.writeAttribute("tests", Integer.toString(results.size()));
        xml.writeAttribute("failures", Long.toString(count(results, Verdict.FAILURE)));
        xml.writeAttribute("errors", Long.toString(count(results, Verdict.ERROR)));
        xml.writeAttribute("skipped", Long.toString(count(results, Verdict.SKIPPED)));
        xml.writeAttribute("time", seconds(results.stream().mapToLong(Result::nanos).sum()));
    }

    private static void write(XMLStreamWriter xml, Result result) throws XMLStreamException {
        xml.writeCharacters("\n");
        xml.writeStartElement("testcase");
        xml.writeAttribute("classname", printable(result.type));
        xml.writeAttribute("name", printable(result.name));
        xml.writeAttribute("time", seconds(result.nanos));
        if (result.verdict != Verdict.PASSED) {
            xml.writeStartElement(result.verdict.name().toLowerCase(Locale.ROOT));
            if (result.verdict != Verdict.SKIPPED) {
                String[] heading = printable(result.trace.lines().findFirst().orElse("")).split(": ", 2);
                xml.writeAttribute("type", heading[0]);
                xml.writeAttribute("message", heading[heading.length - 1]);
                xml.writeCharacters(printable(result.trace));
            }
            xml.writeEndElement();
        }
        xml.writeEndElement();
    }
}
