package dev.footfall.sql;

import java.util.Set;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;

/** Warns about each division of whole numbers, unless the SQL says that the fraction is to go. */
record WholeDivisions(Typing types, Warnings warnings) {
  private static final Set<String> DROP_FRACTION = Set.of("FLOOR", "TRUNCATE");

  void warn(SqlNode expression) {
    visit(expression, false);
  }

  private void visit(SqlNode node, boolean meant) {
    // Operands come first, so that their types are known when this node is typed.
    boolean drops = DROP_FRACTION.contains(Trees.name(node)) && Trees.operands(node).size() == 1;
    Trees.operands(node).forEach(operand -> visit(operand, drops));
    if (node.getKind() == SqlKind.DIVIDE && types.isWhole(node) && !meant) {
      warnings.add(
          node,
          "a division of whole numbers drops the fraction, as in Flink, so 1 / 2 is 0; to keep it,"
              + " write CAST(a AS DOUBLE) / b, and if you mean to drop it, TRUNCATE(a / b)");
    }
  }
}
