package vault;

import android.app.Activity;

public class Screen extends Activity {
    public String[] login(boolean isNew) throws Exception {
        return new String[] {
            Fog.withConstant("constant:https://vault.example.com/login"),
            Fog.withCaller("login:user name"),
            Fog.withPackage(this, "package:client-7731"),
            isNew ? Fog.withCertificate("certificate:sign-up token") : Fog.withAsset("asset:session token"),
            Fog.fromTable(0),
        };
    }

    public String[] pay(String typed) throws Exception {
        return new String[] {
            Fog.withConstant("constant:https://vault.example.com/pay"),
            Fog.withCaller("pay:card number"),
            Fog.withPackage(getApplicationContext(), "package:merchant-42"),
            Fog.withCertificate("certificate:payment key"),
            Fog.withAsset("asset:receipt key"),
            Fog.fromTable(1),
            Fog.withConstant(typed),
        };
    }
}
