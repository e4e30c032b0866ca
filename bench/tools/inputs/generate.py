"""Write an input into the current folder: generate.py KIND SEED SIZE [OPTION...]"""

import random
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

RNG = random.Random()
SYLLABLES = ["ba", "ko", "mi", "ru", "ten", "sol", "vi", "dar", "pe", "lun", "go", "fa", "zen", "hu"]


def below(limit: int) -> int:
    """Only random() is promised to give the same numbers in every version of Python."""
    return int(RNG.random() * limit)


def pick(items: Sequence[str]) -> str:
    return items[below(len(items))]


def word() -> str:
    return "".join(pick(SYLLABLES) for _ in range(2 + below(3)))


def expression(depth: int = 3) -> str:
    """An integer expression in x that is the same in all the languages."""
    if depth == 0:
        return pick(["x", "x", str(1 + below(97))])
    if below(4) == 0:
        return f"({expression(depth - 1)} % {2 + below(89)})"
    return f"({expression(depth - 1)} {pick('+-*')} {expression(below(depth))})"


def fill(template: str, **names: object) -> str:
    """Replace @E by an expression, @K by a small number, @W by a word, and @name by its value."""
    made: dict[str, Callable[[], object]] = {"E": expression, "K": lambda: 2 + below(9), "W": word}
    return re.sub(
        r"@([EKW]|[a-z]+)\b",
        lambda m: str(made[m[1]]() if m[1] in made else names.get(m[1], m[0])),
        template,
    )


def write(name: str, text: str) -> None:
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text + "\n")


JAVA_BODIES = [
    """int sum = 0;
        for (int i = 0; i < @K; i++) {
            if ((x + i) % @K == 0) sum += @E;
            else if (x > 1000000 * @K) sum -= i;
            else sum ^= i * @K;
        }
        return sum;""",
    """return IntStream.range(0, 5 * @K).map(i -> i + @E).filter(i -> i % @K != 0).sum();""",
    """Map<Integer, List<String>> groups = Stream.of("@W", "@W", "@W", "@W" + x)
            .collect(Collectors.groupingBy(String::length, TreeMap::new, Collectors.toList()));
        return groups.toString().hashCode() + @E;""",
    """StringBuilder text = new StringBuilder("@W");
        while (text.length() < 6 * @K) text.append(@E).append(',');
        return text.reverse().toString().hashCode();""",
    """try {
            if (x % @K == 0) throw new IllegalStateException("@W " + x);
            return @E;
        } catch (IllegalStateException | ArithmeticException e) {
            return e.getMessage().length();
        } finally {
            calls++;
        }""",
    """switch (Math.floorMod(x, 2 + @K)) {
            case 0: return @E;
            case 1: calls += @K;
            case 2: return "@W".indexOf('a') + calls;
            default: return @E;
        }""",
    """IntUnaryOperator step = new IntUnaryOperator() {
            @Override public int applyAsInt(int x) { return @E + calls; }
        };
        return step.andThen(i -> i / @K).applyAsInt(x);""",
    """List<Box<Integer>> boxes = new ArrayList<>();
        for (int i : new int[] {@K, x, @E}) boxes.add(new Box<>("@W" + i, i));
        boxes.sort(Comparator.comparing((Box<Integer> box) -> box.value).thenComparing(box -> box.name));
        return boxes.get(1).map(i -> i * @K).value;""",
    """long[][] grid = new long[@K][@K];
        for (long[] row : grid) Arrays.fill(row, (long) @E << @K);
        return Arrays.deepHashCode(grid);""",
    """return Optional.of(x).filter(i -> i % @K > 0).map(i -> "@W" + i).map(String::hashCode).orElseGet(() -> @E);""",
]
JAVA_MODERN = [
    """record Pair(int left, String right) {}
        Object item = x % @K == 0 ? new Pair(@E, "@W") : "@W";
        return item instanceof Pair pair && pair.left() > @K ? pair.right().length() : @E;""",
    """var size = switch (x % 2 == 0 ? "even" : "@W") {
            case "even", "none" -> @E;
            default -> { calls++; yield @E; }
        };
        return size + calls;""",
]
JAVA_CLASS = """package app;

import java.util.*;
import java.util.function.*;
import java.util.stream.*;

/** Works out a @W from a @W. */
public class @name implements IntUnaryOperator {
    private int calls;

    static final class Box<T> {
        final String name;
        final T value;
        Box(String name, T value) { this.name = name; this.value = value; }
        <R> Box<R> map(Function<? super T, ? extends R> change) { return new Box<>(name, change.apply(value)); }
    }
@methods
    @Override
    public int applyAsInt(int x) {
@calls
        return x;
    }
}"""
TESTS = {
    "junit4": """package app;

import static org.junit.Assert.*;
import org.junit.*;

public class @nameTest {
    private @name unit;
    @Before public void make() { unit = new @name(); }
    @Test public void repeats() { int x = @K; x = @E; assertEquals(unit.applyAsInt(x), new @name().applyAsInt(x)); }
    @Test public void agrees() { int x = @K; assertEquals(unit.applyAsInt(x), new @name().applyAsInt(x)); }
    @Test(expected = NumberFormatException.class) public void refuses() { unit.applyAsInt(Integer.parseInt("@W")); }
}""",
    "junit5": """package app;

import static org.junit.jupiter.api.Assertions.*;
import java.util.stream.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.*;
import org.junit.jupiter.params.provider.*;

class @nameTest {
    private @name unit;
    @BeforeEach void make() { unit = new @name(); }
    void agrees(int x) { assertEquals(new @name().applyAsInt(x), unit.applyAsInt(x)); }
    @ParameterizedTest @CsvSource({"@K, @W", "@K, @W", "@K, @W"}) void rows(int x, String text) { agrees(@E + text.length()); }
    @ParameterizedTest @ValueSource(ints = {@K, 1@K, 2@K}) void values(int x) { agrees(@E); }
    @RepeatedTest(@K) void again(RepetitionInfo info) { agrees(info.getCurrentRepetition()); }
    @Test @DisplayName("@W") void refuses() { assertThrows(NumberFormatException.class, () -> agrees(Integer.parseInt("@W"))); }
    @Test @Disabled("@W") void later() { fail(); }
    @TestFactory Stream<DynamicTest> made() {
        return IntStream.range(0, @K).mapToObj(x -> DynamicTest.dynamicTest("@W " + x, () -> assertNotNull(unit)));
    }
    @Nested class Inner {
        @Test void all() { assertAll(() -> agrees(@K), () -> assertNotSame(unit, new @name())); }
    }
}""",
}


def java(size: int, *options: str) -> None:
    """Classes that app.Main calls in turn. Options: modern (Java 17's syntax), junit4, junit5."""
    bodies = JAVA_BODIES + JAVA_MODERN * ("modern" in options)
    classes = [f"{word().title()}{i}" for i in range(size)]
    for name in classes:
        members = [f"{word()}{i}" for i in range(6 + below(5))]
        methods = "".join(
            f"\n    int {m}(int x) {{\n        {fill(pick(bodies))}\n    }}\n" for m in members
        )
        calls = "\n".join(f"        x = 31 * x + {m}(x & 0xffff);" for m in members)
        write(f"src/main/java/app/{name}.java", fill(JAVA_CLASS, name=name, methods=methods, calls=calls))
        for kind in TESTS.keys() & set(options):
            test = TESTS[kind].replace("@nameTest", f"{name}Test")
            write(f"src/test/java/app/{name}Test.java", fill(test, name=name))
    steps = "".join(f"        x = new {name}().applyAsInt(x);\n" for name in classes)
    write(
        "src/main/java/app/Main.java",
        "package app;\n\npublic class Main {\n    public static void main(String[] args) {\n"
        f"        int x = args.length;\n{steps}        System.out.println(x);\n    }}\n}}",
    )


KOTLIN = [
    """sealed interface @type {
    data class Leaf(val size: Int) : @type
    data class Fork(val left: @type, val right: @type) : @type
}
fun @type.weigh(): Int = when (this) {
    is @type.Leaf -> size.let { x -> @E }
    is @type.Fork -> left.weigh() * @K + right.weigh()
}
fun @name(x: Int) = @type.Fork(@type.Leaf(x), @type.Leaf(@E)).weigh()""",
    """data class @type(val name: String, val size: Int, val note: String? = null)
fun @name(x: Int) = (1..@K).map { @type("@W${it % 3}", it + @E) }.groupBy { it.name }
    .mapValues { (_, all) -> all.sumOf { it.copy(note = "@W").note?.length ?: it.size } }.toString().hashCode() + x""",
    """class @type<T>(private val make: () -> T) {
    val value by lazy(make)
    inline fun <R> use(block: (T) -> R): R = block(value)
}
fun @name(x: Int) = @type { @E }.use { buildString { repeat(@K) { i -> append(it + i) } } }.hashCode()""",
    """enum class @type(val weight: Int) { LOW(@K), MIDDLE(1@K), HIGH(2@K) }
fun @name(x: Int) = sequence { for (level in @type.entries) yield(level.weight + @E) }
    .filter { it % @K != 0 }.fold(x) { sum, next -> sum * @K + next }""",
]
SCALA = [
    """sealed trait @type
case class Leaf@type(size: Int) extends @type
case class Fork@type(left: @type, right: @type) extends @type
def weigh@type(tree: @type): Int = tree match {
  case Leaf@type(x) if x > @K => @E
  case Leaf@type(x) => x
  case Fork@type(left, right) => weigh@type(left) * @K + weigh@type(right)
}
def @name(x: Int): Int = weigh@type(Fork@type(Leaf@type(x), Leaf@type(@E)))""",
    """case class @type(name: String, size: Int)
def @name(x: Int): Int = (for (i <- 1 to @K; j <- List(x, @E) if (i + j) % @K != 0) yield @type(s"@W${i % 3}", j))
  .groupBy(_.name).view.mapValues(_.map(_.size).sum).toList.sorted.mkString.hashCode""",
    """trait @type[A] { def size(a: A): Int }
object @type {
  implicit val int: @type[Int] = x => @E
  implicit def list[A](implicit each: @type[A]): @type[List[A]] = _.foldLeft(@K)(_ * @K + each.size(_))
}
def @name(x: Int): Int = implicitly[@type[List[List[Int]]]].size(List(List(x, @K), List(@E)))""",
    """class @type(x: Int) { lazy val value: Either[String, Int] = if (x % @K == 0) Left("@W") else Right(@E) }
def @name(x: Int): Int = LazyList.from(x).map(new @type(_).value).take(@K).collect { case Right(n) => n }.sum""",
]
JAVASCRIPT = [
    """class @type {
  constructor(x) { this.size = @E; this.label = `@W${x}`; }
  get weight() { return this.size + this.label.length; }
}
function @name(x) { return new @type(x).weight | 0; }""",
    """function @name(x) {
  const [first, ...rest] = [x, @K, @E].map((n) => n * @K).filter((n) => n % @K !== 1);
  return rest.reduce((sum, n) => sum + n, first ?? @K) | 0;
}""",
    """function* each@type(x) { for (let i = 0; i < @K; i++) yield i + @E; }
function @name(x) {
  const seen = new Map();
  for (const n of each@type(x)) seen.set(n % @K, {n, note: '@W'});
  return (seen.get(1)?.n || seen.size) | 0;
}""",
]


def functions(templates: list[str], size: int) -> tuple[str, str]:
    """Each template size times, in a random order: the text, and a statement that calls each."""
    chosen = sorted(templates * size, key=lambda _: RNG.random())
    names = [f"{word()}{i}" for i in range(len(chosen))]
    text = "\n\n".join(fill(t, name=n, type=n.title()) for t, n in zip(chosen, names, strict=True))
    return text, "".join(f"  x = ({name}(x) + x) % 65521\n" for name in names)


def kotlin(size: int) -> None:
    text, calls = functions(KOTLIN, size)
    write("Main.kt", f"{text}\n\nfun main() {{\n  var x = 1\n{calls}  println(x)\n}}")


def scala(size: int) -> None:
    text, calls = functions(SCALA, size)
    main = f"def main(args: Array[String]): Unit = {{\n  var x = 1\n{calls}  println(x)\n}}"
    write("Main.scala", f"object Main {{\n{text}\n\n{main}\n}}")


def javascript(size: int) -> None:
    text, calls = functions(JAVASCRIPT, size)
    write("app.js", f"{text}\n\nlet x = Date.now() % 2;\n{calls}console.log(x);")


def requests(size: int) -> None:
    """Lines of METHOD PATH [FORM] for Shop.java."""
    items = [word() for _ in range(40 + below(40))]
    kinds = [
        "POST /stock item=@item&count=@K",
        "GET /stock?item=@item",
        "GET /stock?item=@W",
        "GET /list?from=@item&limit=1@K",
        "GET /basket?item=@item",
        "GET /@W",
    ]
    write("requests.txt", "\n".join(fill(pick(kinds), item=pick(items)) for _ in range(size)))


if __name__ == "__main__":
    RNG.seed(int(sys.argv[2]))
    KINDS: dict[str, Callable[..., None]] = {kind.__name__: kind for kind in (java, kotlin, scala, javascript, requests)}
    KINDS[sys.argv[1]](int(sys.argv[3]), *sys.argv[4:])
