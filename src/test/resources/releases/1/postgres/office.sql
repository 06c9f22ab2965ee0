CREATE FUNCTION public.rds_log_eadfedf9() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$BEGIN
  IF TG_OP = 'TRUNCATE' OR NOT EXISTS (SELECT FROM pg_attribute k JOIN pg_attribute l USING (atttypid, atttypmod) WHERE k.attrelid = TG_RELID AND k.attname = E'sku' AND l.attrelid = E'"public".rds_log_eadfedf9'::regclass AND l.attname = 'rds_0') THEN INSERT INTO "public".rds_log_eadfedf9 (rds_batch) VALUES (9223372036854775807);
  ELSIF TG_OP = 'UPDATE' THEN INSERT INTO "public".rds_log_eadfedf9 SELECT rds_old."sku", 9223372036854775807 FROM rds_old UNION ALL SELECT rds_new."sku", 9223372036854775807 FROM rds_new;
  ELSIF TG_OP = 'INSERT' THEN INSERT INTO "public".rds_log_eadfedf9 SELECT rds_new."sku", 9223372036854775807 FROM rds_new;
  ELSE INSERT INTO "public".rds_log_eadfedf9 SELECT rds_old."sku", 9223372036854775807 FROM rds_old;
  END IF;
  RETURN NULL;
END$$;
CREATE TABLE public.people (
    id integer NOT NULL,
    name character varying(40)
);
CREATE SEQUENCE public.people_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.people_id_seq OWNED BY public.people.id;
CREATE TABLE public.rds_batches (
    log character varying(16) NOT NULL,
    batch bigint NOT NULL,
    token bigint NOT NULL,
    sealed bigint NOT NULL
);
CREATE TABLE public.rds_log_eadfedf9 (
    rds_0 character varying(10),
    rds_batch bigint
);
ALTER TABLE ONLY public.rds_log_eadfedf9 REPLICA IDENTITY FULL;
CREATE TABLE public.rds_receipts (
    receipt character(36) NOT NULL,
    row_key character varying(1000)
);
CREATE TABLE public.rds_tracked (
    log character varying(16) NOT NULL,
    name text NOT NULL,
    quoted text NOT NULL,
    key_columns text NOT NULL,
    set_up text NOT NULL,
    batch bigint NOT NULL,
    token bigint NOT NULL
);
CREATE TABLE public.stock (
    sku character varying(10) NOT NULL,
    amount integer
);
ALTER TABLE ONLY public.people ALTER COLUMN id SET DEFAULT nextval('public.people_id_seq'::regclass);
INSERT INTO public.people VALUES (1, 'Ada');
INSERT INTO public.people VALUES (2, 'Ben');
INSERT INTO public.people VALUES (3, 'Cy');
INSERT INTO public.rds_batches VALUES ('rds_log_eadfedf9', 1, 5030566167061431511, 1798912125987);
INSERT INTO public.rds_batches VALUES ('rds_log_eadfedf9', 2, 8897157165765061716, 1798912128122);
INSERT INTO public.rds_log_eadfedf9 VALUES ('anvil', 2);
INSERT INTO public.rds_log_eadfedf9 VALUES ('anvil', 2);
INSERT INTO public.rds_log_eadfedf9 VALUES ('bolt', 9223372036854775807);
INSERT INTO public.rds_log_eadfedf9 VALUES ('bolt', 9223372036854775807);
INSERT INTO public.rds_log_eadfedf9 VALUES ('chain', 9223372036854775807);
INSERT INTO public.rds_log_eadfedf9 VALUES ('file', 9223372036854775807);
INSERT INTO public.rds_receipts VALUES ('936fb45c-0844-3a33-b666-c1b396c4bd31', '2');
INSERT INTO public.rds_receipts VALUES ('2530fc74-97d4-34a2-9525-b0ca79fad34c', '3');
INSERT INTO public.rds_tracked VALUES ('rds_log_eadfedf9', 'stock', '"public"."stock"', 'sku', 'r[rds_log_eadfedf9_delete, rds_log_eadfedf9_insert, rds_log_eadfedf9_truncate, rds_log_eadfedf9_update, sku character varying(10)]', 2, 8897157165765061716);
INSERT INTO public.stock VALUES ('drill', 4);
INSERT INTO public.stock VALUES ('anvil', 10);
INSERT INTO public.stock VALUES ('bolt', 20);
INSERT INTO public.stock VALUES ('file', 6);
SELECT pg_catalog.setval('public.people_id_seq', 3, true);
ALTER TABLE ONLY public.people
    ADD CONSTRAINT people_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.rds_batches
    ADD CONSTRAINT rds_batches_pkey PRIMARY KEY (log, batch);
ALTER TABLE ONLY public.rds_receipts
    ADD CONSTRAINT rds_receipts_pkey PRIMARY KEY (receipt);
ALTER TABLE ONLY public.rds_tracked
    ADD CONSTRAINT rds_tracked_pkey PRIMARY KEY (log);
ALTER TABLE ONLY public.stock
    ADD CONSTRAINT stock_pkey PRIMARY KEY (sku);
CREATE INDEX rds_log_eadfedf9_batch ON public.rds_log_eadfedf9 USING btree (rds_batch);
CREATE TRIGGER rds_log_eadfedf9_delete AFTER DELETE ON public.stock REFERENCING OLD TABLE AS rds_old FOR EACH STATEMENT EXECUTE FUNCTION public.rds_log_eadfedf9();
ALTER TABLE public.stock ENABLE ALWAYS TRIGGER rds_log_eadfedf9_delete;
CREATE TRIGGER rds_log_eadfedf9_insert AFTER INSERT ON public.stock REFERENCING NEW TABLE AS rds_new FOR EACH STATEMENT EXECUTE FUNCTION public.rds_log_eadfedf9();
ALTER TABLE public.stock ENABLE ALWAYS TRIGGER rds_log_eadfedf9_insert;
CREATE TRIGGER rds_log_eadfedf9_truncate AFTER TRUNCATE ON public.stock FOR EACH STATEMENT EXECUTE FUNCTION public.rds_log_eadfedf9();
ALTER TABLE public.stock ENABLE ALWAYS TRIGGER rds_log_eadfedf9_truncate;
CREATE TRIGGER rds_log_eadfedf9_update AFTER UPDATE ON public.stock REFERENCING OLD TABLE AS rds_old NEW TABLE AS rds_new FOR EACH STATEMENT EXECUTE FUNCTION public.rds_log_eadfedf9();
ALTER TABLE public.stock ENABLE ALWAYS TRIGGER rds_log_eadfedf9_update;
REVOKE ALL ON FUNCTION public.rds_log_eadfedf9() FROM PUBLIC;
