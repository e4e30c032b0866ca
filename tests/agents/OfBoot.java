public class OfBoot {}
