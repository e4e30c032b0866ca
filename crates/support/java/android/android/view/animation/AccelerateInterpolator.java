package android.view.animation;

public class AccelerateInterpolator extends BaseInterpolator {
    private final double exponent;

    public AccelerateInterpolator() {
        this(1);
    }

    public AccelerateInterpolator(float factor) {
        exponent = 2 * factor;
    }

    @Override
    public float getInterpolation(float input) {
        return (float) Math.pow(input, exponent);
    }
}
