package dev.footfall.format;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Limits;
import dev.footfall.event.Reason;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.value.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import java.util.regex.Pattern;

/** Reads Kafka Connect's decimals: the bytes of a whole number, whose scale is in the schema. */
final class Base64Decimals {
  private static final int QUANTUM = 4;
  private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]{2,}+={0,2}");
  private static final Pattern WHOLE = Pattern.compile("\\+?\\d++(?:[eE]\\+?\\d++)?");
  private static final String CURE =
      "set decimal.handling.mode to string in the connector, or send the schema";

  private Base64Decimals() {}

  static boolean isBase64(String text) {
    return text.length() % QUANTUM == 0 && text.indexOf('.') < 0 && BASE64.matcher(text).matches();
  }

  static BigDecimal read(String text, long scale) {
    if (text.length() > Limits.NUMBER_LENGTH || Math.abs(scale) > Limits.NUMBER_LENGTH) {
      throw new BadRecord(
          Reason.TOO_LARGE, "a decimal has more than " + Limits.NUMBER_LENGTH + " digits");
    } else if (!isBase64(text)) {
      throw BadRecord.wrongType(text, "is not a decimal in base64, as its schema says");
    }
    return new BigDecimal(new BigInteger(Base64.getDecoder().decode(text)), (int) scale);
  }

  /**
   * Throws if the text for a numeric column may be a decimal whose scale is not known.
   *
   * <p>Digits alone can be base64 too. A connector that sends text writes the point in a column
   * with a scale, so they are in doubt there, unless the base64 would not fit the column.
   *
   * @param trustDigits whether the connector is known to send decimals as text
   */
  static void refuse(String text, ValueType type, boolean trustDigits) {
    // Kafka Connect writes an infinite float as this word.
    if (!isBase64(text) || text.equals("Infinity")) {
      return;
    } else if (!WHOLE.matcher(text).matches()) {
      throw BadRecord.wrongType(text, "looks like a decimal in base64, with no scale; " + CURE);
    }
    if (!trustDigits
        && (type.floating()
            || (type.scale() > 0 && read(text, 0).precision() <= type.precision()))) {
      throw BadRecord.wrongType(
          text,
          "may be a number, or a decimal in base64; %s. If it is string already, give the table '%s' = 'string'"
              .formatted(CURE, FormatOptions.DECIMAL_MODE));
    }
  }
}
