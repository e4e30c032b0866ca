public class Price {
    public int tax = 20;
    public int net = 10;

    public int gross() {
        return net + 2;
    }
}
