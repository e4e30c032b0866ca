package android.view.animation;

public class LinearInterpolator extends BaseInterpolator {
    @Override
    public float getInterpolation(float input) {
        return input;
    }
}
