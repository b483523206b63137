package dev.footfall.sql;

import dev.footfall.FootfallException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.calcite.config.Lex;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlAbstractParserImpl;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.parser.SqlParserUtil;
import org.apache.calcite.util.SourceStringReader;
import org.apache.flink.sql.parser.impl.FlinkSqlParserImpl;
import org.apache.flink.sql.parser.impl.FlinkSqlParserImplConstants;
import org.apache.flink.sql.parser.impl.ParseException;
import org.apache.flink.sql.parser.impl.Token;
import org.apache.flink.sql.parser.impl.TokenMgrError;
import org.apache.flink.sql.parser.validate.FlinkSqlConformance;

/**
 * Splits a SQL file into statements at the semicolons that Flink's own lexer finds, and parses each
 * statement.
 */
public final class Script {
  private static final SqlParser.Config FLINK =
      SqlParser.config()
          .withParserFactory(FlinkSqlParserImpl.FACTORY)
          .withConformance(FlinkSqlConformance.DEFAULT)
          .withLex(Lex.JAVA)
          .withIdentifierMaxLength(256);

  private Script() {}

  static List<Statement> parse(String source) {
    return split(source, Script::statement);
  }

  /**
   * Rewrites a script so that every statement ends with a semicolon and a line break. Flink's SQL
   * client silently skips anything that it takes for an unfinished statement.
   */
  public static String forClient(String source, String fileName) {
    try {
      return String.join(
          "",
          split(
              source,
              (text, tokens) -> {
                tokens.stream()
                    .filter(token -> token.kind == FlinkSqlParserImplConstants.QUOTE)
                    .findFirst()
                    .ifPresent(
                        quote -> {
                          throw new CompileException(
                              quote.beginLine,
                              "syntax error: a quote on or above this line is never closed");
                        });
                Token last = tokens.get(tokens.size() - 2);
                return text.substring(
                        offset(text, tokens.get(0)),
                        SqlParserUtil.lineColToIndex(text, last.endLine, last.endColumn) + 1)
                    + ";\n";
              }));
    } catch (CompileException error) {
      throw new FootfallException(error.describe(fileName), error);
    }
  }

  /**
   * Calls {@code read} for each statement, with the whole text and the statement's tokens. The last
   * token is the semicolon or the end of the file.
   */
  private static <T> List<T> split(String source, BiFunction<String, List<Token>, T> read) {
    // The added line break ends any final comment, and ensures that the lexer's input is not
    // empty.
    String text = source.replaceFirst("^\\uFEFF", "").replaceAll("\\r\\n?", "\n") + "\n";
    List<T> statements = new ArrayList<>();
    List<Token> own = new ArrayList<>();
    for (Token token : tokens(text)) {
      own.add(token);
      if (token.kind == FlinkSqlParserImplConstants.SEMICOLON
          || token.kind == FlinkSqlParserImplConstants.EOF) {
        if (own.size() > 1) {
          statements.add(read.apply(text, own));
        }
        own.clear();
      }
    }
    return statements;
  }

  private static List<Token> tokens(String text) {
    FlinkSqlParserImpl lexer = new FlinkSqlParserImpl(new SourceStringReader(text));
    lexer.setTabSize(1);
    lexer.switchTo(SqlAbstractParserImpl.LexicalState.forConfig(FLINK));
    List<Token> tokens = new ArrayList<>();
    try {
      do {
        tokens.add(lexer.getNextToken());
      } while (lexer.token.kind != FlinkSqlParserImplConstants.EOF);
    } catch (TokenMgrError unclosed) {
      int line = tokens.isEmpty() ? 1 : tokens.get(tokens.size() - 1).endLine;
      throw new CompileException(
          line, "syntax error: a comment or a quote from here on is never closed");
    }
    return tokens;
  }

  private static Statement statement(String text, List<Token> tokens) {
    Chains.check(tokens);
    Token first = tokens.get(0);
    Token end = tokens.get(tokens.size() - 1);
    int to = end.kind == FlinkSqlParserImplConstants.EOF ? text.length() : offset(text, end);
    String own =
        "\n".repeat(first.beginLine - 1)
            + " ".repeat(first.beginColumn - 1)
            + text.substring(offset(text, first), to);
    try {
      SqlNode tree = SqlParser.create(own, FLINK).parseStmt();
      ExpressionSize.checkWritten(tree);
      return new Statement(first.beginLine, own, tree, true);
    } catch (SqlParseException failure) {
      throw syntaxError(failure, first.beginLine);
    }
  }

  private static int offset(String text, Token token) {
    return SqlParserUtil.lineColToIndex(text, token.beginLine, token.beginColumn);
  }

  private static CompileException syntaxError(SqlParseException failure, int statementLine) {
    SqlParserPos position = failure.getPos();
    int line = position == null ? statementLine : position.getLineNum();
    int column = position == null ? 0 : position.getColumnNum();
    if (failure.getCause() instanceof ParseException syntax && syntax.currentToken != null) {
      return new CompileException(
          line, column, unexpected(syntax.currentToken.next, syntax.currentToken));
    }
    String message = failure.getMessage();
    if (message == null) {
      return ExpressionSize.tooDeep(line);
    }
    return new CompileException(
        line,
        column,
        "syntax error: " + message.lines().findFirst().orElse(message) + advice(message));
  }

  private static String advice(String message) {
    if (message.startsWith("Bang equal")) {
      return "; write <>";
    }
    return message.contains("near the keyword")
        ? " Remove any stray comma before it; a keyword meant as a name needs `backticks`"
        : "";
  }

  private static String unexpected(Token token, Token before) {
    if (token.kind == FlinkSqlParserImplConstants.EOF) {
      return "syntax error: the statement ends too early; is a bracket or a quote left open?";
    }
    String after = before.image == null ? "" : " after " + before.image;
    return "syntax error at " + token.image + after + advice(token, before);
  }

  private static String advice(Token token, Token before) {
    // The parser reports an operator when the error is in the token after it.
    String following = token.next == null ? "" : token.next.image;

    if (token.image.equalsIgnoreCase("CREATE") || token.image.equalsIgnoreCase("SET")) {
      return "; end the statement before it with a semicolon";
    } else if (token.image.startsWith("\"") || following.startsWith("\"")) {
      return "; write text in 'single quotes' and names in `backticks`";
    } else if (token.image.equals(":") || token.image.equalsIgnoreCase("model")) {
      return "; put a name with a prefix in backticks, as in `model:score`";
    } else if (token.image.matches("(?i)WEEKS?") && before.image.startsWith("'")) {
      return "; give the interval in days";
    } else if (token.image.equalsIgnoreCase("FOR")
        && before.kind == FlinkSqlParserImplConstants.IDENTIFIER) {
      return "; the alias comes last, as in JOIN product FOR SYSTEM_TIME AS OF e.event_time AS p";
    } else if (",".equals(before.image) && token.image.equals(")")) {
      return "; remove the comma";
    } else if (token.kind != FlinkSqlParserImplConstants.IDENTIFIER
        && token.image.chars().allMatch(Character::isLetter)) {
      return "; if this keyword is meant as a name, write `" + token.image + "`";
    }
    return "";
  }
}
