public class Price {
    public int net = 10;
    public int tax = 20;

    public int gross() {
        return net + 1;
    }
}
