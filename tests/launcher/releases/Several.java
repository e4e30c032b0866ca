public class Several {
    public static void main(String[] args) {
        System.out.println(parts.Part.name());
    }
}
