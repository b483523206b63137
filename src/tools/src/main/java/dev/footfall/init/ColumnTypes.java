package dev.footfall.init;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.event.BadRecord;
import dev.footfall.event.text.NumberSyntax;
import dev.footfall.event.text.OtherTimes;
import dev.footfall.event.text.ScalarParser;
import dev.footfall.event.text.TimeFormat;
import dev.footfall.format.DottedThousands;
import dev.footfall.sql.Quoting;
import dev.footfall.value.ValueType;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a type that reads all of a field's sampled values and loses nothing. In doubt it chooses
 * a wide type, because the records beyond the sample must fit too.
 */
final class ColumnTypes {
  /** Digits that a number would change: a leading zero or plus sign, or more than a DOUBLE has. */
  private static final Pattern CODE_DIGITS = Pattern.compile("(0\\d|\\+).*|-?\\d{16,}(\\.0)?");

  private static final Pattern WHOLE = Pattern.compile("-?(0|[1-9]\\d{0,14})(\\.0)?");
  private static final Pattern BOOLEAN = Pattern.compile("(?i)true|false");
  private static final Pattern NAN = Pattern.compile("(?i:nan)|NaT");

  /** In a column with no name, whole numbers this long are taken for ids. */
  private static final Pattern LONG_WHOLE = Pattern.compile("\\d{6,}(\\.0)?");

  private static final int MOST_DIGITS = 38;
  private static final int MONEY_DIGITS = 18;
  private static final int MOST_MONEY_SCALE = 6;
  private static final double MOST_MONEY = 1e11;

  /** A type, and what the user should know about it. */
  record Typed(ValueType type, @Nullable String note) {}

  private static final Typed TEXT = new Typed(ValueType.STRING, null);

  private final Sample sample;
  private final NumberSyntax numbers;
  private final boolean semicolons;
  private final ScalarParser parser;
  private final TimeReading times;

  ColumnTypes(
      Sample sample, NumberSyntax numbers, boolean semicolons, TimeFormat eventTimes, ZoneId zone) {
    this.sample = sample;
    this.numbers = numbers;
    this.semicolons = semicolons;
    this.times = new TimeReading(null, new OtherTimes(eventTimes, zone));
    this.parser = new ScalarParser(numbers, times.parser(), zone);
  }

  /** Returns the type of an id, which is text unless a number would read it better. */
  Typed ofId(Field field) {
    ValueType declared = field.declared();
    if (declared != null) {
      return declared.integral() ? new Typed(ValueType.BIGINT, null) : TEXT;
    }
    List<String> texts = filled(field);
    boolean floatSpelled =
        numbers != NumberSyntax.COMMA
            && !field.words().endsWith("version")
            && field.values().stream().anyMatch(it -> it.isTextual() && it.asText().endsWith(".0"))
            && texts.stream().allMatch(WHOLE.asMatchPredicate());
    return floatSpelled
        ? new Typed(ValueType.BIGINT, "Written like 7.0, which BIGINT reads as 7.")
        : TEXT;
  }

  Typed of(Field field) {
    Typed typed = field.declared() == null ? sampled(field) : new Typed(field.declared(), null);
    return canBeWritten(typed.type()) ? typed : TEXT;
  }

  private static boolean canBeWritten(ValueType type) {
    return type.precision() <= MOST_DIGITS
        && type.names().stream().allMatch(Quoting::isPrintable)
        && type.children().stream().allMatch(ColumnTypes::canBeWritten);
  }

  private Typed sampled(Field field) {
    List<JsonNode> values = field.values();
    if (field.isScalar()) {
      return scalar(field);
    } else if (values.stream().allMatch(JsonNode::isArray)) {
      return new Typed(ValueType.array(of(field.contents()).type()), null);
    } else if (!values.stream().allMatch(JsonNode::isObject)) {
      return new Typed(ValueType.STRING, "Holds values of several kinds, read as JSON text.");
    } else if (field.isRecord()) {
      List<Field> parts = field.parts();
      return new Typed(
          ValueType.row(
              parts.stream().map(Field::source).toList(),
              parts.stream().map(part -> of(part).type()).toList()),
          null);
    }
    return field.contents().values().isEmpty()
        ? new Typed(ValueType.STRING, "Always an empty object in the sample.")
        : new Typed(ValueType.map(ValueType.STRING, of(field.contents()).type()), null);
  }

  private Typed scalar(Field field) {
    List<String> texts = filled(field);
    if (texts.isEmpty()) {
      return new Typed(ValueType.STRING, "Always empty in the sample.");
    } else if (texts.stream().allMatch(BOOLEAN.asMatchPredicate())) {
      return new Typed(ValueType.BOOLEAN, null);
    } else if (Vocabulary.CODE.fits(field)
        || Vocabulary.USER.fits(field)
        || (sample.unnamed && field.isMostly(LONG_WHOLE))) {
      return ofId(field);
    } else if (areTimes(field, texts)) {
      boolean dates =
          texts.stream().noneMatch(text -> text.contains(":")) && times.isDateOnly(texts);
      return new Typed(dates ? ValueType.of(ValueType.Kind.DATE) : ValueType.INSTANT, null);
    } else if (TimeReading.followPattern(TimeReading.few(texts), times.parser().zone())) {
      return new Typed(
          ValueType.STRING, "Times that need TO_DATE or TO_TIMESTAMP in a computed column.");
    }
    return number(field, texts);
  }

  /** Numbers are times only under a name that says so. */
  private boolean areTimes(Field field, List<String> texts) {
    return (Vocabulary.TIME.fits(field)
            || texts.stream().noneMatch(text -> Spelling.reads(parser, text, ValueType.DOUBLE)))
        && texts.stream().allMatch(text -> Spelling.reads(parser, text, ValueType.INSTANT));
  }

  private Typed number(Field field, List<String> texts) {
    List<Double> values = field.values().stream().flatMap(this::asNumber).toList();
    boolean open =
        numbers == NumberSyntax.UNSTATED
            && (values.size() < texts.size()
                ? Spelling.areNumbers(texts, NumberSyntax.POINT)
                : semicolons && texts.stream().anyMatch(DottedThousands::isAmbiguous));
    if (open) {
      return new Typed(
          ValueType.STRING,
          "Its mark may separate thousands or decimals. For a number, set 'decimal-separator'.");
    } else if (values.size() < texts.size()) {
      String note = "Mostly numbers, but %d of %d sampled values are not.";
      return 2 * values.size() > texts.size()
          ? new Typed(ValueType.STRING, note.formatted(texts.size() - values.size(), texts.size()))
          : TEXT;
    }
    boolean money = Vocabulary.MONEY.fits(field);
    boolean whole =
        values.stream().allMatch(value -> value == Math.rint(value) && Math.abs(value) < 1e15)
            && texts.stream()
                .noneMatch(text -> text.contains(numbers == NumberSyntax.COMMA ? "," : "."));
    if (!money && areCodes(field, texts, whole)) {
      return TEXT;
    } else if (money) {
      return money(values);
    }
    return new Typed(whole ? ValueType.BIGINT : ValueType.DOUBLE, null);
  }

  private boolean areCodes(Field field, List<String> texts, boolean whole) {
    boolean quoted =
        !sample.isCsv()
            && !Vocabulary.QUANTITY.fits(field)
            && field.values().stream().allMatch(JsonNode::isTextual);
    return texts.stream().anyMatch(CODE_DIGITS.asMatchPredicate()) || (whole && quoted);
  }

  /** A DECIMAL rounds, so it gets two more decimals than usual if some records were not seen. */
  private Typed money(List<Double> values) {
    int scale = sample.partial ? 4 : 2;
    for (double value : values) {
      scale = Math.max(scale, BigDecimal.valueOf(value).stripTrailingZeros().scale());
    }
    boolean fits =
        scale <= MOST_MONEY_SCALE && values.stream().allMatch(it -> Math.abs(it) < MOST_MONEY);
    return new Typed(fits ? ValueType.decimal(MONEY_DIGITS, scale) : ValueType.DOUBLE, null);
  }

  private Stream<Double> asNumber(JsonNode value) {
    try {
      return Stream.ofNullable(
          (Double)
              (value.isNumber()
                  ? parser.fromNumber(value.asText(), ValueType.DOUBLE)
                  : parser.fromText(value.asText(), ValueType.DOUBLE)));
    } catch (BadRecord notANumber) {
      return Stream.empty();
    }
  }

  /** Leaves out pandas' marks for a missing value, which are NULL in every type but STRING. */
  private static List<String> filled(Field field) {
    return field.texts().stream().filter(NAN.asMatchPredicate().negate()).toList();
  }
}
