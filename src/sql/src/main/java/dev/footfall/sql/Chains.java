package dev.footfall.sql;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.flink.sql.parser.impl.Token;

/**
 * Refuses a chain of thousands of operators before it is parsed, which takes quadratic time. {@link
 * ExpressionSize} applies the exact limits afterwards.
 */
final class Chains {
  private static final int MAX_OPERATORS = 2_500;
  private static final Set<String> OPERATORS = Set.of("OR", "AND", "+", "-", "*", "/", "||");

  private Chains() {}

  static void check(List<Token> statement) {
    Deque<Integer> outside = new ArrayDeque<>();
    int operators = 0;
    for (Token token : statement) {
      String word = token.image.toUpperCase(Locale.ROOT);
      if (word.equals("(")) {
        outside.push(operators);
        operators = 0;
      } else if (word.equals(")") && !outside.isEmpty()) {
        operators = outside.pop();
      } else if (word.equals(",") || word.equals("WHEN")) {
        operators = 0;
      } else if (OPERATORS.contains(word) && ++operators > MAX_OPERATORS) {
        throw ExpressionSize.tooDeep(token.beginLine);
      }
    }
  }
}
