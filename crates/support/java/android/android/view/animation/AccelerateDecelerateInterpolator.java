package android.view.animation;

public class AccelerateDecelerateInterpolator extends BaseInterpolator {
    @Override
    public float getInterpolation(float input) {
        return 0.5f - (float) (Math.cos(Math.PI * input) / 2);
    }
}
