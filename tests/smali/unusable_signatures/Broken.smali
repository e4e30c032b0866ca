# It cannot be linked: its superclass is an interface.
.class public LBroken;
.super Ljava/lang/Runnable;
