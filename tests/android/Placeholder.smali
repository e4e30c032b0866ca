# What D8 puts in an app for a platform class that old devices lack.
.class public synthetic Landroid/content/Context;
.super Ljava/lang/Object;

.method static constructor <clinit>()V
    .registers 1
    new-instance v0, Ljava/lang/NoClassDefFoundError;
    invoke-direct {v0}, Ljava/lang/NoClassDefFoundError;-><init>()V
    throw v0
.end method
