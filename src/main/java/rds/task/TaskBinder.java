package rds.task;

import jakarta.xml.bind.JAXBContext;
import jakarta.xml.bind.JAXBException;
import jakarta.xml.bind.Unmarshaller;
import jakarta.xml.bind.UnmarshallerHandler;
import javax.xml.XMLConstants;
import javax.xml.validation.ValidatorHandler;
import org.jspecify.annotations.Nullable;
import org.xml.sax.ContentHandler;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.AttributesImpl;

/** Passes normalized elements through the XSD validator into JAXB. */
final class TaskBinder extends Unmarshaller.Listener {
  private static @Nullable JAXBContext context;

  private TaskElement current;

  private TaskBinder(TaskElement root) {
    current = root;
  }

  static synchronized JAXBContext context() {
    if (context == null) {
      try {
        context = JAXBContext.newInstance(XmlBindings.TaskList.class, XmlBindings.Definition.class);
      } catch (JAXBException e) {
        throw new IllegalStateException(e);
      }
    }
    return context;
  }

  static <T> T bind(TaskElement root, TaskSchema xsd, Class<T> type) {
    TaskBinder binder = new TaskBinder(root);
    try {
      ValidatorHandler validator = xsd.schema().newValidatorHandler();
      Unmarshaller unmarshaller = context().createUnmarshaller();
      unmarshaller.setListener(binder);
      UnmarshallerHandler handler = unmarshaller.getUnmarshallerHandler();
      validator.setContentHandler(handler);
      validator.startDocument();
      binder.send(root, validator);
      validator.endDocument();
      return type.cast(handler.getResult());
    } catch (SAXException e) {
      TaskElement node = binder.current;
      String cure =
          node.attributes().containsKey(TaskSchema.NIL)
              ? "For NULL, write <Value xsi:nil=\"true\"/> with no text."
              : xsd.cure(node.name());
      throw node.place()
          .wrong("%s cannot be \"%.40s\". %s".formatted(node.tag(), node.text(), cure));
    } catch (JAXBException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void beforeUnmarshal(Object target, @Nullable Object parent) {
    if (target instanceof XmlBindings.Located located) {
      located.tag = current.tag();
      located.place = current.place();
    }
  }

  private void send(TaskElement node, ContentHandler handler) throws SAXException {
    current = node;
    AttributesImpl attributes = new AttributesImpl();
    node.attributes()
        .forEach(
            (name, value) -> {
              boolean nil = name.equals(TaskSchema.NIL);
              String namespace = nil ? XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI : "";
              attributes.addAttribute(namespace, nil ? "nil" : name, name, "CDATA", value);
            });
    handler.startElement("", node.name(), node.name(), attributes);
    if (!node.text().isEmpty()) {
      handler.characters(node.text().toCharArray(), 0, node.text().length());
    }
    for (TaskElement child : node.children()) {
      send(child, handler);
    }
    handler.endElement("", node.name(), node.name());
  }
}
