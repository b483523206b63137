package dev.footfall.sql;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlBinaryStringLiteral;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.jspecify.annotations.Nullable;

/**
 * Writes an expression as canonical text in prefix form, such as {@code =('buy',
 * field('event_type', STRING))}. Expressions that differ only in details such as aliases or the
 * order of AND terms get the same text.
 *
 * <p>Fingerprints are hashes of these texts, and state in savepoints is found by fingerprint, so
 * the text of an expression must never change.
 *
 * @param columns gives the canonical text of a column, by name
 */
record CanonicalForm(UnaryOperator<String> columns, UserFunctions functions) {

  /**
   * Returns the first 128 bits of the SHA-256 of the parts, in hex. Each part is prefixed with its
   * length.
   */
  static String fingerprint(String... parts) {
    String text =
        Arrays.stream(parts).map(part -> part.length() + ":" + part).collect(Collectors.joining());
    return HexFormat.of()
        .formatHex(DigestUtils.sha256(text.getBytes(StandardCharsets.UTF_8)), 0, 16);
  }

  /**
   * Returns the fingerprint for something whose value may differ from what Flink's own code gives,
   * so that state which that code built is not used.
   */
  static String correctedIf(boolean corrected, String fingerprint) {
    return corrected ? fingerprint(fingerprint, "corrected") : fingerprint;
  }

  String of(@Nullable SqlNode node) {
    if (node == null) {
      return "_";
    } else if (node instanceof SqlIdentifier column) {
      return columns.apply(column.getSimple());
    } else if (node instanceof SqlLiteral literal) {
      return literal(literal);
    } else if (node instanceof SqlDataTypeSpec type) {
      return type(type);
    } else if (node instanceof SqlIntervalQualifier unit) {
      return unit.timeUnitRange.name();
    } else if (node instanceof SqlNodeList list) {
      return apply("", list.stream().map(this::of));
    } else if (node instanceof SqlCall call) {
      return call(call);
    }
    throw new CompileException(
        node, SqlText.readable(node) + " has no value here; write a constant");
  }

  private String call(SqlCall call) {
    List<SqlNode> operands = call.getOperandList();
    if (UsedModels.isCall(call)) {
      // A model is identified by the hash of its bytes, so moving its file changes nothing.
      String hash = functions.models().hash(call);
      return apply(
          PredictDefinition.NAME + SqlText.literal(hash), operands.stream().skip(1).map(this::of));
    }
    String name = functions.canonicalName(call).orElse(Trees.name(call));
    return switch (call.getKind()) {
      case AND, OR -> apply(name, sorted(Trees.flatten(call, call.getKind())));
      case EQUALS -> apply("=", sorted(operands));
      case NOT_EQUALS -> apply("<>", sorted(operands));
      case GREATER_THAN -> apply("<", Stream.of(of(operands.get(1)), of(operands.get(0))));
      case GREATER_THAN_OR_EQUAL ->
          apply("<=", Stream.of(of(operands.get(1)), of(operands.get(0))));
      case IN, NOT_IN ->
          apply(
              name,
              Stream.concat(Stream.of(of(operands.get(0))), sorted((SqlNodeList) operands.get(1))));
      case DOT, ARGUMENT_ASSIGNMENT ->
          apply(name, Stream.of(of(operands.get(0)), SqlText.name(operands.get(1).toString())));
      default -> apply(name, operands.stream().map(this::of));
    };
  }

  private Stream<String> sorted(List<SqlNode> operands) {
    return operands.stream().map(this::of).sorted();
  }

  private static String apply(String name, Stream<String> operands) {
    return operands.collect(Collectors.joining(", ", name + "(", ")"));
  }

  private static String literal(SqlLiteral literal) {
    Object value = literal.getValue();
    if (literal instanceof SqlCharStringLiteral) {
      return SqlText.literal(literal.getValueAs(String.class));
    } else if (literal instanceof SqlNumericLiteral number) {
      // Trailing zeros stay: they are part of a DECIMAL's type.
      return (number.isExact() ? "" : "~") + number.getValueAs(BigDecimal.class);
    } else if (literal instanceof SqlBinaryStringLiteral) {
      return "X'" + HexFormat.of().formatHex(literal.getValueAs(byte[].class)) + "'";
    } else if (value instanceof SqlIntervalLiteral.IntervalValue interval) {
      return "INTERVAL(%s, '%s', %s)"
          .formatted(
              interval.getSign(),
              interval.getIntervalLiteral(),
              interval.getIntervalQualifier().timeUnitRange.name());
    } else if (value instanceof Boolean truth) {
      return truth ? "TRUE" : "FALSE";
    } else if (value instanceof Enum<?> symbol) {
      return symbol.name();
    }
    return value == null ? "NULL" : literal.getTypeName().name() + "'" + value + "'";
  }

  private static String type(SqlDataTypeSpec type) {
    String sql = SqlText.exact(type);
    try {
      // In a CAST, unlike anywhere else, a VARCHAR with no length is unbounded.
      return LogicalTypeParser.parse(
              sql.equals("VARCHAR") ? "STRING" : sql, CanonicalForm.class.getClassLoader())
          .asSerializableString();
    } catch (ValidationException | TableException unknown) {
      throw new CompileException(
          type,
          SqlText.readable(type)
              + " is not a type of Flink SQL; write one such as STRING, BIGINT, DOUBLE or DECIMAL(12, 2)");
    }
  }
}
