String greeting = "compact";

void main() {
    System.out.println(greeting + " " + getClass().getName());
}
