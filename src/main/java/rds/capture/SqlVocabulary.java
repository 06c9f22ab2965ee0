package rds.capture;

import java.util.Set;
import java.util.regex.Pattern;

/** The words of SQL that {@link QueryShape} knows, of all engines together, in upper case. */
final class SqlVocabulary {
  /** Keywords and types, which are no functions though a bracket may follow them. */
  static final Set<String> SYNTAX =
      words(
          """
          ALL AND ANY ARRAY AS BETWEEN BY CASE DISTINCT DIV ELSE ESCAPE EXCEPT EXISTS FILTER FROM
          GLOB GROUP HAVING ILIKE IN INTERSECT INTERVAL IS JOIN LIKE LIMIT NOT OFFSET ON OR OVER
          REGEXP RLIKE ROW SELECT SOME STRAIGHT_JOIN THEN TO UNION USING VALUES WHEN WHERE XOR ZONE
          BINARY BIT BPCHAR CHAR CHARACTER DEC DECIMAL FLOAT NCHAR NUMERIC TIMESTAMPTZ VARBINARY
          VARCHAR VARYING""");

  /** Built-in functions whose value depends on their arguments alone. */
  static final Set<String> SCALAR =
      words(
          """
          CAST COALESCE CONVERT GREATEST IF IFNULL IIF ISNULL LEAST NULLIF TYPEOF
          ABS ACOS ASIN ATAN ATAN2 CBRT CEIL CEILING COS DEGREES EXP FLOOR LN LOG LOG10 LOG2 MOD POW
          POWER RADIANS ROUND SIGN SIN SQRT TAN TRUNC TRUNCATE
          ASCII BTRIM CHARACTER_LENGTH CHAR_LENGTH CHR CONCAT CONCAT_WS ELT FIELD FIND_IN_SET FORMAT
          INITCAP INSTR LCASE LEFT LENGTH LOCATE LOWER LPAD LTRIM MID OCTET_LENGTH OVERLAY POSITION
          PRINTF QUOTE REGEXP_LIKE REGEXP_REPLACE REGEXP_SUBSTR REPEAT REPLACE REVERSE RIGHT RPAD
          RTRIM SPLIT_PART STARTS_WITH STRPOS SUBSTR SUBSTRING SUBSTRING_INDEX TRANSLATE TRIM UCASE
          UNICODE UPPER
          BIN_TO_UUID CRC32 DECODE ENCODE FROM_BASE64 HEX MD5 SHA1 SHA2 SHA256 TO_BASE64 UNHEX
          UUID_TO_BIN
          ADDDATE CONVERT_TZ DATE DATEDIFF DATETIME DATE_ADD DATE_FORMAT DATE_PART DATE_SUB
          DATE_TRUNC DAY DAYOFMONTH DAYOFWEEK EXTRACT FROM_UNIXTIME HOUR JULIANDAY LAST_DAY
          MAKE_DATE MAKE_INTERVAL MINUTE MONTH QUARTER SECOND STRFTIME STR_TO_DATE SUBDATE TIME
          TIMESTAMP TIMESTAMPADD TIMESTAMPDIFF TIMEZONE TO_CHAR TO_DATE TO_NUMBER TO_TIMESTAMP
          UNIXEPOCH UNIX_TIMESTAMP WEEK YEAR
          ARRAY_LENGTH ARRAY_TO_STRING CARDINALITY STRING_TO_ARRAY
          JSON JSONB_BUILD_ARRAY JSONB_BUILD_OBJECT JSONB_EXTRACT_PATH_TEXT JSON_ARRAY
          JSON_BUILD_ARRAY JSON_BUILD_OBJECT JSON_CONTAINS JSON_EXTRACT JSON_EXTRACT_PATH_TEXT
          JSON_OBJECT JSON_UNQUOTE JSON_VALID JSON_VALUE ROW_TO_JSON TO_JSON TO_JSONB
          ST_ASBINARY ST_ASGEOJSON ST_ASTEXT ST_X ST_Y""");

  /** Built-in aggregates and window functions. */
  static final Set<String> OVER_ROWS =
      words(
          """
          ARRAY_AGG AVG BIT_AND BIT_OR BOOL_AND BOOL_OR COUNT DENSE_RANK EVERY FIRST_VALUE
          GROUP_CONCAT JSONB_AGG JSON_AGG JSON_ARRAYAGG JSON_GROUP_ARRAY LAG LAST_VALUE LEAD MAX MIN
          NTILE RANK ROW_NUMBER STDDEV STRING_AGG SUM TOTAL VARIANCE""");

  /** Clauses by which one row bears on another. */
  static final Set<String> ACROSS_ROWS =
      words(
          "DISTINCT DISTINCTROW EXCEPT FETCH GROUP HAVING INTERSECT LIMIT MINUS OFFSET OVER ROWNUM TOP UNION");

  /** Values that change by themselves, and ways to reach rows or values that are not followed. */
  static final Set<String> UNREPEATABLE =
      words(
          """
          CTID CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURRVAL FOR LOCALTIME LOCALTIMESTAMP
          NEXTVAL SYSDATE TABLE TABLESAMPLE UTC_DATE UTC_TIME UTC_TIMESTAMP WITH XMAX""");

  /** Words that end a list of tables. */
  static final Set<String> AFTER_FROM =
      words("EXCEPT FETCH GROUP HAVING INTERSECT LIMIT ORDER SELECT UNION WHERE WINDOW");

  /** The other words after a table that are not its alias. */
  static final Set<String> AFTER_TABLE =
      words("CROSS FULL INNER JOIN LEFT NATURAL ON RIGHT STRAIGHT_JOIN USING");

  /** A text that some engines read as the present time. */
  static final Pattern PRESENT =
      Pattern.compile("(?is)E?\\W*(now|today|tomorrow|yesterday|subsec(ond)?)\\b.*");

  /** The start of a comment whose text some engines run. */
  static final Pattern EXECUTABLE_COMMENT = Pattern.compile("/\\*M?!");

  private SqlVocabulary() {}

  private static Set<String> words(String list) {
    return Set.of(list.split("\\s+"));
  }
}
