package dev.footfall.lifecycle;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.SplittableRandom;

/**
 * How a story's event table parses records. It can write these options into a definitions file, and
 * can apply them in plain Java to get the expected values.
 */
record ParsingOptions(
    boolean bySeller, boolean hasId, int amountScale, boolean codeIsText, boolean decimalComma) {

  static ParsingOptions random(SplittableRandom random) {
    return new ParsingOptions(
        false,
        random.nextBoolean(),
        2 * random.nextInt(2),
        random.nextBoolean(),
        random.nextBoolean());
  }

  ParsingOptions withSellerAsUser() {
    return new ParsingOptions(true, hasId, amountScale, codeIsText, decimalComma);
  }

  /**
   * Returns options with one change: another type for a column, the other decimal separator, or an
   * event id if none was declared.
   */
  ParsingOptions changed(SplittableRandom random) {
    int what = random.nextInt(hasId ? 3 : 5);
    return new ParsingOptions(
        bySeller,
        hasId || what >= 3,
        what == 0 ? 2 - amountScale : amountScale,
        codeIsText ^ (what == 1),
        decimalComma ^ (what == 2));
  }

  void applyTo(Pipeline pipeline) {
    pipeline.columns =
        "%sbuyer STRING, seller STRING, product STRING, amount DECIMAL(10, %d), code %s, weight DECIMAL(10, 3), user_id AS %s"
            .formatted(
                hasId ? "event_id STRING, " : "",
                amountScale,
                codeIsText ? "STRING" : "INT",
                bySeller ? "seller" : "buyer");
    pipeline.options.put("decimal-separator", decimalComma ? "," : ".");
  }

  List<String> users() {
    return bySeller ? SaleGenerator.SELLERS : SaleGenerator.BUYERS;
  }

  String user(Sale sale) {
    return bySeller ? sale.seller() : sale.buyer();
  }

  BigDecimal amount(Sale sale) {
    return sale.amount().setScale(amountScale, RoundingMode.HALF_UP);
  }

  String code(Sale sale) {
    return codeIsText ? sale.code() : Integer.valueOf(sale.code()).toString();
  }

  BigDecimal weight(Sale sale) {
    return new BigDecimal(sale.weight().replace(",", decimalComma ? "." : ""));
  }
}
