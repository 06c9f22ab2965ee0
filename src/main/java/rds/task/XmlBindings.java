package rds.task;

import jakarta.xml.bind.annotation.XmlAttribute;
import jakarta.xml.bind.annotation.XmlElement;
import jakarta.xml.bind.annotation.XmlElements;
import jakarta.xml.bind.annotation.XmlRootElement;
import jakarta.xml.bind.annotation.XmlTransient;
import jakarta.xml.bind.annotation.XmlValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.xml.XMLConstants;
import org.jspecify.annotations.Nullable;

/** The classes that JAXB fills. Both kinds of task share them: each schema allows its own part. */
final class XmlBindings {
  private XmlBindings() {}

  /** Knows its element's name and place, for messages. */
  @XmlTransient
  abstract static class Located {
    String tag = "";
    Place place = new Place(1, 1);

    Text need(@Nullable Text child, String what) {
      if (child == null) {
        throw place.wrong(tag + " needs " + what + ".");
      }
      return child;
    }
  }

  static final class Text extends Located {
    @XmlValue String text = "";
    @XmlAttribute @Nullable String locale;

    @XmlAttribute(namespace = XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI)
    boolean nil;

    static @Nullable String of(@Nullable Text element) {
      return element == null ? null : element.text;
    }
  }

  @XmlTransient
  abstract static class Named extends Located {
    @XmlElement(name = "Name")
    @Nullable Text name;
  }

  @XmlTransient
  abstract static class OnDatabase extends Named {
    @XmlElement(name = "Database")
    @Nullable Text database;
  }

  @XmlRootElement(name = "TaskList")
  static final class TaskList extends OnDatabase {

    @XmlElement(name = "Task")
    List<Task> tasks = new ArrayList<>();
  }

  static final class Task extends OnDatabase {

    @XmlElement(name = "Parameter")
    List<Entry> parameters = new ArrayList<>();

    @XmlElements({
      @XmlElement(name = "SyncTable", type = Step.class),
      @XmlElement(name = "SyncContent", type = Step.class),
      @XmlElement(name = "SendTable", type = Step.class),
      @XmlElement(name = "ReceiveTable", type = Step.class),
      @XmlElement(name = "RunSQL", type = Step.class)
    })
    List<Step> steps = new ArrayList<>();
  }

  static final class Step extends Named {
    @XmlElement(name = "SQL")
    @Nullable Text sql;

    @XmlElement(name = "URL")
    @Nullable Text url;

    @XmlElement(name = "Key")
    @Nullable Text key;

    @XmlElement(name = "RowAlias")
    @Nullable Text rowAlias;

    @XmlElement(name = "SQLCriteria")
    @Nullable Text criteria;

    @XmlElement(name = "PageSize")
    int pageSize;

    @XmlElement(name = "CreateTable")
    boolean createTable;

    @XmlElement(name = "DeleteMissing")
    @Nullable Boolean deleteMissing;

    @XmlElement(name = "MaxDelete")
    @Nullable Text maxDelete;

    @XmlElement(name = "MaxSkip")
    @Nullable Text maxSkip;

    @XmlElement(name = "BadRows")
    @Nullable String badRows;

    @XmlElement(name = "Triggers")
    @Nullable String triggers;

    @XmlElement(name = "Duplicates")
    @Nullable String duplicates;

    @XmlElement(name = "NextPage")
    @Nullable Text nextPage;

    @XmlElement(name = "Track")
    List<Text> track = new ArrayList<>();

    @XmlElement(name = "ChangedAt")
    @Nullable Text changedAt;

    @XmlElement(name = "CompareEvery")
    @Nullable Text compareEvery;

    @XmlElement(name = "Only")
    @Nullable Text only;

    @XmlElement(name = "AllowEmpty")
    boolean allowEmpty;

    @XmlElement(name = "HeaderRows")
    int headerRows;

    @XmlElement(name = "Parent")
    @Nullable Text parent;

    /** Those of the whole document. */
    Map<String, String> namespaces = Map.of();

    @XmlElement(name = "Exclude")
    @Nullable Text exclude;

    @XmlElement(name = "MatchOn")
    @Nullable Text matchOn;

    @XmlElement(name = "WriteBack")
    @Nullable Text writeBack;

    @XmlElement(name = "AllowInsert")
    @Nullable Text allowInsert;

    @XmlElement(name = "Field")
    List<Entry> fields = new ArrayList<>();

    @XmlElement(name = "Parameter")
    List<Entry> parameters = new ArrayList<>();

    boolean runsSql() {
      return tag.equals("<RunSQL>");
    }

    boolean pushes() {
      return tag.equals("<SendTable>") || tag.equals("<ReceiveTable>");
    }

    boolean syncsContent() {
      return tag.equals("<SyncContent>");
    }
  }

  /** A {@code Field} or a {@code Parameter}. */
  static final class Entry extends Named {

    @XmlElement(name = "Alias")
    @Nullable Text alias;

    @XmlElement(name = "Type")
    @Nullable String type;

    @XmlElement(name = "Value")
    @Nullable Text value;

    @XmlElement(name = "Format")
    @Nullable Text format;

    @XmlElement(name = "NullIf")
    List<String> nullIf = new ArrayList<>();

    @XmlElement(name = "Lookup")
    @Nullable Reference lookup;
  }

  /** A {@code Lookup}. */
  static final class Reference extends Located {
    @XmlElement(name = "Table")
    @Nullable Text table;

    @XmlElement(name = "Match")
    @Nullable Text match;

    @XmlElement(name = "Return")
    @Nullable Text result;
  }

  @XmlRootElement(name = "Content")
  static final class Definition extends Named {

    @XmlElement(name = "Table")
    @Nullable Text table;

    @XmlElement(name = "Field")
    List<Entry> fields = new ArrayList<>();
  }
}
