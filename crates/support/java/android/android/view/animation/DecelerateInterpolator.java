package android.view.animation;

public class DecelerateInterpolator extends BaseInterpolator {
    private final Interpolator mirrored;

    public DecelerateInterpolator() {
        this(1);
    }

    public DecelerateInterpolator(float factor) {
        mirrored = new AccelerateInterpolator(factor);
    }

    @Override
    public float getInterpolation(float input) {
        return 1 - mirrored.getInterpolation(1 - input);
    }
}
