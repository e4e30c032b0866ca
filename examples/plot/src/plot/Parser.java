package plot;

import java.util.ServiceLoader;
import java.util.function.IntPredicate;

/** Parses numbers, x, + - * /, brackets and function calls, by recursive descent. */
public final class Parser {
    private static final ServiceLoader<Function> FUNCTIONS = ServiceLoader.load(Function.class);
    private static final int MAX_LENGTH = 1000;

    private final String text;
    private int at;

    private Parser(String text) {
        this.text = text;
    }

    public static Formula parse(String text) {
        if (text.length() > MAX_LENGTH) throw new IllegalArgumentException("a formula is over 1000 characters long");
        Parser parser = new Parser(text);
        Formula formula = parser.sum();
        if (parser.at < text.length()) throw parser.expected("an operator");
        return formula;
    }

    private Formula sum() {
        Formula result = product();
        while (true) {
            Formula left = result;
            if (accept('+')) {
                Formula right = product();
                result = x -> left.at(x) + right.at(x);
            } else if (accept('-')) {
                Formula right = product();
                result = x -> left.at(x) - right.at(x);
            } else {
                return result;
            }
        }
    }

    private Formula product() {
        Formula result = factor();
        while (true) {
            Formula left = result;
            if (accept('*')) {
                Formula right = factor();
                result = x -> left.at(x) * right.at(x);
            } else if (accept('/')) {
                Formula right = factor();
                result = x -> left.at(x) / right.at(x);
            } else {
                return result;
            }
        }
    }

    private Formula factor() {
        if (accept('-')) {
            Formula operand = factor();
            return x -> -operand.at(x);
        }
        if (accept('(')) {
            Formula inner = sum();
            if (!accept(')')) throw expected("')'");
            return inner;
        }
        String digits = take(c -> Character.isDigit(c) || c == '.');
        if (!digits.isEmpty()) {
            double value = Double.parseDouble(digits);
            return x -> value;
        }
        String name = take(Character::isLetter);
        if (name.equals("x")) return x -> x;
        for (Function function : FUNCTIONS) {
            if (function.name().equals(name)) {
                Formula argument = factor();
                return x -> function.apply(argument.at(x));
            }
        }
        at -= name.length();
        throw expected("a number, x or a known function");
    }

    private boolean accept(char symbol) {
        take(Character::isWhitespace);
        boolean found = at < text.length() && text.charAt(at) == symbol;
        if (found) at++;
        return found;
    }

    private String take(IntPredicate wanted) {
        int start = at;
        while (at < text.length() && wanted.test(text.charAt(at))) at++;
        return text.substring(start, at);
    }

    private IllegalArgumentException expected(String what) {
        return new IllegalArgumentException(text + ": expected " + what + " at column " + (at + 1));
    }
}
