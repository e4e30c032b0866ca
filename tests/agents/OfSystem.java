public class OfSystem {}
