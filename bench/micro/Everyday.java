import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Thirty things that ordinary Java 21 does. They share a process, and so the profiles of the JDK's code. */
public class Everyday {
    enum Status { NEW, PAID, SHIPPED, CLOSED }
    record Order(int id, String customer, Status status, long cents, List<String> tags) {}
    record Point(int x, int y) {
        Point plus(Point other) { return new Point(x + other.x, y + other.y); }
    }
    sealed interface Term {}
    record Literal(int value) implements Term {}
    record Sum(Term left, Term right) implements Term {}
    record Negation(Term inner) implements Term {}

    static final int SIZE = 64;
    static final Pattern SETTING = Pattern.compile("(\\w+)=(\\d+)");
    static final Comparator<Order> BY_CUSTOMER = Comparator.comparing(Order::customer).thenComparingLong(Order::cents);
    static List<Order> orders = IntStream.range(0, SIZE)
            .mapToObj(i -> new Order(i, "Customer" + i * 7 % 13, Status.values()[i * 5 % 4], i * 7919 % 1000, List.of("t" + i % 3, "u")))
            .collect(Collectors.toCollection(ArrayList::new));
    static Map<Integer, Order> byId = orders.stream().collect(Collectors.toMap(order -> order.id() * 1000, order -> order));
    static Set<Point> visited = orders.stream().map(order -> new Point(order.id(), order.id() % 8)).collect(Collectors.toSet());
    static String[] lines = orders.stream().map(order -> " " + order.customer() + "=" + order.cents() + " ").toArray(String[]::new);
    static Term term = grow(6);

    static Term grow(int depth) {
        return depth == 0 ? new Literal(3) : depth % 3 == 0 ? new Negation(grow(depth - 1)) : new Sum(grow(depth - 1), grow(depth - 1));
    }

    static int evaluate(Term term) {
        return switch (term) {
            case Literal(int value) -> value;
            case Sum(Term left, Term right) -> evaluate(left) + evaluate(right);
            case Negation(Negation(Term inner)) -> evaluate(inner);
            case Negation(Term inner) -> -evaluate(inner);
        };
    }

    static Order order(int i) { return orders.get(i % SIZE); }
    static String line(int i) { return lines[i % SIZE]; }

    /** The first batch, which is mostly interpreted, gives the checksum. */
    static void time(String name, Measure.Rounds rounds) throws Throwable {
        Measure.time(name, 2000, rounds.run(2000), rounds);
    }

    /** For what takes long beside a call through an interface. */
    static void timeEach(String name, IntToLongFunction operation) throws Throwable {
        time(name, count -> {
            long sum = 0;
            for (int i = 0; i < count; i++) sum += operation.applyAsLong(i);
            return sum;
        });
    }

    static void collections() throws Throwable {
        timeEach("look up a boxed key", i -> byId.get(i % SIZE * 1000).cents());
        timeEach("look up a record in a set", i -> visited.contains(new Point(i % SIZE, i % 5)) ? 1 : 0);
        timeEach("group with computeIfAbsent", i -> {
            Map<String, List<Order>> groups = new HashMap<>();
            for (Order order : orders) groups.computeIfAbsent(order.customer(), key -> new ArrayList<>()).add(order);
            return groups.size();
        });
        timeEach("sort by a chain of comparators", i -> {
            List<Order> sorted = new ArrayList<>(orders);
            sorted.sort(BY_CUSTOMER);
            return sorted.getFirst().id();
        });
        timeEach("walk a reversed list", i -> {
            long sum = 0;
            for (Order order : orders.reversed()) sum = sum * 3 + order.cents();
            return sum;
        });
        timeEach("search breadth first", i -> {
            Deque<Point> waiting = new ArrayDeque<>(List.of(new Point(0, 0)));
            Set<Point> seen = new HashSet<>();
            while (!waiting.isEmpty()) {
                Point at = waiting.poll();
                if (at.x() + at.y() < 6 && seen.add(at)) Collections.addAll(waiting, at.plus(new Point(1, 0)), at.plus(new Point(0, 1)));
            }
            return seen.size();
        });
        timeEach("copy and removeIf", i -> {
            List<Order> open = new ArrayList<>(orders);
            open.removeIf(order -> order.status() == Status.CLOSED);
            return List.copyOf(open).size();
        });
        timeEach("make and ask Map.of", i -> Map.of("a", i, "b", 2, "c", 3).get("b") + (Set.of(1, 2, 3).contains(i % 7) ? 1 : 0));
        timeEach("count in a ConcurrentHashMap", i -> {
            Map<Status, LongAdder> counts = new ConcurrentHashMap<>();
            for (Order order : orders) counts.computeIfAbsent(order.status(), key -> new LongAdder()).increment();
            return counts.get(Status.PAID).sum();
        });
        timeEach("ask an EnumSet", i -> EnumSet.of(Status.NEW, Status.PAID).contains(order(i).status()) ? 1 : 0);
    }

    static void streams() throws Throwable {
        timeEach("groupingBy", i -> orders.stream().collect(Collectors.groupingBy(Order::status, Collectors.summingLong(Order::cents))).get(Status.NEW));
        timeEach("flatMap and distinct", i -> orders.stream().flatMap(order -> order.tags().stream()).distinct().count());
        timeEach("anyMatch", i -> orders.stream().anyMatch(order -> order.cents() == i % 1000) ? 1 : 0);
        timeEach("joining", i -> orders.stream().limit(8).map(Order::customer).collect(Collectors.joining(", ")).length());
        timeEach("max of a stream", i -> orders.stream().max(Comparator.comparingLong(Order::cents)).orElseThrow().id());
        timeEach("a chain of Optionals", i -> Optional.of(order(i)).filter(order -> order.cents() > 300).map(Order::customer).map(String::length).orElse(0));
        timeEach("composed functions", i -> Function.<Order>identity().andThen(Order::cents).andThen(cents -> cents * 2).apply(order(i)));
        timeEach("completed futures", i -> CompletableFuture.completedFuture(order(i)).thenApply(Order::cents).thenCompose(CompletableFuture::completedFuture).join());
    }

    static void text() throws Throwable {
        timeEach("formatted", i -> "%s owes %05d".formatted(order(i).customer(), i).length());
        timeEach("strip, lower and split", i -> line(i).strip().toLowerCase(Locale.ROOT).split("=")[0].length());
        timeEach("match and parse", i -> {
            var matcher = SETTING.matcher(line(i));
            return matcher.find() ? Integer.parseInt(matcher.group(2)) : 0;
        });
        timeEach("a record's toString", i -> order(i).toString().length());
        timeEach("replace and equalsIgnoreCase", i -> line(i).replace("Customer", "Client").equalsIgnoreCase(" CLIENT0=0 ") ? 1 : 0);
        timeEach("count characters", i -> line(i).chars().filter(Character::isDigit).count());
        timeEach("write and read a message", i -> {
            byte[] name = order(i).customer().getBytes(StandardCharsets.UTF_8);
            ByteBuffer message = ByteBuffer.allocate(32).putInt(i).putLong(order(i).cents()).put(name).flip();
            return message.getInt() + message.getLong() + StandardCharsets.UTF_8.decode(message).length();
        });
    }

    static void values() throws Throwable {
        timeEach("record patterns", i -> evaluate(term));
        timeEach("money", i -> BigDecimal.valueOf(order(i).cents(), 2).multiply(new BigDecimal("1.19")).setScale(2, RoundingMode.HALF_EVEN).unscaledValue().longValue());
        timeEach("dates", i -> LocalDate.of(2024, 1, 31).plusMonths(i % 24).format(DateTimeFormatter.ISO_DATE).length() + Duration.ofSeconds(i).toMinutes());
        timeEach("UUIDs", i -> UUID.fromString(new UUID(i, ~i).toString()).hashCode());
        timeEach("a number that fails to parse", i -> {
            try {
                return Long.parseLong(i % 16 == 0 ? line(i) : "12345");
            } catch (NumberFormatException error) {
                return -1;
            }
        });
    }

    public static void main(String[] args) throws Throwable {
        collections();
        streams();
        text();
        values();
    }
}
