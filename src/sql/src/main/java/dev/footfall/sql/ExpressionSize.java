package dev.footfall.sql;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.fun.SqlCase;

/**
 * Measures parse trees, and refuses those that Flink would take too long to compile. Inlining a
 * column shares its tree among its uses, so each node is measured only once.
 */
final class ExpressionSize {
  private static final int MAX_DEPTH = 500;
  private static final int MAX_BRANCHES = 400;
  private static final int MAX_PARTS = 5_000;
  private static final int MAX_INLINED_PARTS = 200_000;

  /** Up to this size, an expression is compiled in one piece. */
  private static final int ONE_PIECE = 2_000;

  private static final int MIN_PIECE = 20;

  private record Size(int depth, int branches, long parts) {}

  private final IdentityHashMap<SqlNode, Size> sizes = new IdentityHashMap<>();
  private final Set<SqlNode> repeated = Collections.newSetFromMap(new IdentityHashMap<>());
  private final long parts;

  /** Measures a tree, and refuses it if it is too deep or has too many branches. */
  ExpressionSize(SqlNode tree) {
    parts = measure(tree, 0).parts();
  }

  /** Refuses a statement that is too deep, before anything else recurses into it. */
  static void checkWritten(SqlNode statement) {
    var unused = new ExpressionSize(statement);
  }

  static CompileException tooDeep(int line) {
    return new CompileException(
        line,
        ("this expression is nested more deeply than the limit of %d levels, where each term of a"
                + " chain such as a OR b OR c is a level; use IN, or group the terms in brackets")
            .formatted(MAX_DEPTH));
  }

  /** Refuses an expression that inlining the columns of earlier steps has made too large. */
  static void checkInlined(SqlNode expression, int line) {
    if (new ExpressionSize(expression).parts > MAX_INLINED_PARTS) {
      throw new CompileException(
          line,
          ("written out in full, this expression has more than the limit of %,d parts; use fewer"
                  + " steps, or name each column of an earlier step fewer times")
              .formatted(MAX_INLINED_PARTS));
    }
  }

  /** Refuses a piece that is too large for Flink to generate code for. */
  static void checkPiece(SqlNode piece) {
    if (new ExpressionSize(piece).parts > MAX_PARTS) {
      throw new CompileException(
          piece,
          "this expression has more than the limit of %,d parts; move some of it into computed columns"
              .formatted(MAX_PARTS));
    }
  }

  /** Whether the node is a part of a large tree that is worth compiling once for all its uses. */
  boolean isPiece(SqlNode node) {
    return parts > ONE_PIECE && repeated.contains(node) && measure(node, 0).parts() >= MIN_PIECE;
  }

  private Size measure(SqlNode node, int above) {
    Size size = sizes.get(node);
    if (above + (size == null ? 0 : size.depth()) > MAX_DEPTH) {
      throw tooDeep(Trees.line(node));
    } else if (size != null) {
      repeated.add(node);
      return size;
    }
    size = measureOperands(node, above);
    if (size.branches() > MAX_BRANCHES) {
      throw new CompileException(
          node,
          "this expression has more than the limit of %d WHENs or nested IFs; join some with IN, or look the value up in a MAP"
              .formatted(MAX_BRANCHES));
    }
    if (node.getKind() == SqlKind.AND && Trees.terms(node).size() > MAX_BRANCHES) {
      throw new CompileException(
          node,
          "this condition has more than the limit of %d AND terms; join some with NOT IN"
              .formatted(MAX_BRANCHES));
    }
    sizes.put(node, size);
    return size;
  }

  private Size measureOperands(SqlNode node, int above) {
    List<SqlNode> operands = Trees.operands(node);
    int depth = 0;
    int branches = 0;
    long total = 1;
    for (int i = 0; i < operands.size(); i++) {
      SqlNode operand = operands.get(i);
      Size size = measure(operand, above + 1);
      depth = Math.max(depth, size.depth() + 1);
      branches = Math.max(branches, size.branches());
      total += size.parts() * copies(node, operand, i);
    }
    return new Size(depth, branches + branchesOf(node), Math.min(total, Integer.MAX_VALUE));
  }

  private static int branchesOf(SqlNode node) {
    if (node instanceof SqlCase choice) {
      return choice.getWhenOperands().size();
    }
    return Trees.name(node).equals("IF") ? 1 : 0;
  }

  /** How often Flink's code has the operand. A long IN list becomes one set. */
  private static int copies(SqlNode node, SqlNode operand, int index) {
    if (node.getKind() == SqlKind.IN || node.getKind() == SqlKind.NOT_IN) {
      int items = ((SqlCall) node).operand(1) instanceof SqlNodeList list ? list.size() : 1;
      boolean tested = index == 0 && items < LongLists.MIN_SET_SIZE;
      return tested ? items : operand instanceof SqlLiteral ? 0 : 1;
    } else if (node.isA(Set.of(SqlKind.IS_DISTINCT_FROM, SqlKind.IS_NOT_DISTINCT_FROM))) {
      return 3;
    }
    boolean testedAndUsed = node.getKind() == SqlKind.BETWEEN || Trees.name(node).equals("NULLIF");
    return testedAndUsed && index == 0 ? 2 : 1;
  }
}
