package dev.footfall.stats;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** Writes statistics for people to read. */
public final class Figures {
  private static final int MINUTE = 60;
  private static final int HOUR = 60 * MINUTE;
  private static final int DAY = 24 * HOUR;
  private static final int LONGEST_PLAIN = 12;

  private Figures() {}

  public static String of(double value, Scale scale) {
    double size = Math.abs(value);
    if (!scale.followsClock()) {
      return digits(value, 4);
    } else if (size >= 2 * DAY) {
      return digits(value / DAY, 3) + "d";
    } else if (size >= 2 * HOUR) {
      return digits(value / HOUR, 3) + "h";
    }
    return size >= 2 * MINUTE ? digits(value / MINUTE, 3) + "m" : digits(value, 3) + "s";
  }

  public static String percent(double share) {
    return BigDecimal.valueOf(share * 100)
            .round(new MathContext(share < 0.1 ? 2 : 3))
            .stripTrailingZeros()
            .toPlainString()
        + "%";
  }

  public static String psi(double psi) {
    return String.format(Locale.ROOT, "%.3f", psi);
  }

  private static String digits(double value, int digits) {
    BigDecimal rounded =
        BigDecimal.valueOf(value).round(new MathContext(digits)).stripTrailingZeros();
    String plain = rounded.toPlainString();
    return plain.length() <= LONGEST_PLAIN ? plain : rounded.toString();
  }
}
