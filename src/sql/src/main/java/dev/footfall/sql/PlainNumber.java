package dev.footfall.sql;

import java.math.BigDecimal;
import java.util.Optional;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;

/**
 * An exact numeric literal that is written without an exponent. Calcite would write 0.00000001 as
 * 1E-8, which is a DOUBLE when it is parsed again.
 */
final class PlainNumber extends SqlNumericLiteral {
  private PlainNumber(SqlNumericLiteral number) {
    super(
        number.getValueAs(BigDecimal.class),
        number.getPrec(),
        number.getScale(),
        true,
        number.getParserPosition());
  }

  /** The tree, with each exact literal that would get an exponent replaced. */
  static SqlNode throughout(SqlNode tree) {
    return Trees.walk(tree).anyMatch(node -> replacement(node).isPresent())
        ? Trees.rewrite(tree, PlainNumber::replacement)
        : tree;
  }

  @Override
  public String toValue() {
    return getValueAs(BigDecimal.class).toPlainString();
  }

  private static Optional<SqlNode> replacement(SqlNode node) {
    return node instanceof SqlNumericLiteral number
            && number.isExact()
            && number.toValue().contains("E")
        ? Optional.of(new PlainNumber(number))
        : Optional.empty();
  }
}
