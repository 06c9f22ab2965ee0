CREATE TABLE public.people (
    id integer NOT NULL,
    office_id integer,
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
CREATE TABLE public.rds_outbox (
    receipt character(36) NOT NULL,
    key_column character(36) NOT NULL,
    sent_to character(36) NOT NULL,
    local_id character varying(1000) NOT NULL
);
CREATE TABLE public.rds_positions (
    step bigint NOT NULL,
    target character varying(500) NOT NULL,
    task bigint NOT NULL,
    reached character varying(4000) NOT NULL,
    compared bigint NOT NULL
);
CREATE TABLE public.stock (
    sku character varying(10) NOT NULL,
    amount integer
);
ALTER TABLE ONLY public.people ALTER COLUMN id SET DEFAULT nextval('public.people_id_seq'::regclass);
INSERT INTO public.people VALUES (2, 1, 'Ada');
INSERT INTO public.people VALUES (1, 2, 'Ben');
INSERT INTO public.people VALUES (3, NULL, 'Cy');
INSERT INTO public.rds_outbox VALUES ('38ee633c-05e7-4e84-8855-7ef5763aa939', '5d6e26ad-ac75-31c9-a5b1-7b7818e7faba', 'e1309731-fa69-3859-ad5f-dfee778ceeea', '3');
INSERT INTO public.rds_positions VALUES (2622177739343186426, '"public"."stock"', 8112744354844613730, '3fb628faa36c6629.2-8897157165765061716', 1798912127189);
INSERT INTO public.stock VALUES ('bolt', 2);
INSERT INTO public.stock VALUES ('chain', 3);
INSERT INTO public.stock VALUES ('drill', 4);
INSERT INTO public.stock VALUES ('anvil', 10);
SELECT pg_catalog.setval('public.people_id_seq', 3, true);
ALTER TABLE ONLY public.people
    ADD CONSTRAINT people_office_id_key UNIQUE (office_id);
ALTER TABLE ONLY public.people
    ADD CONSTRAINT people_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.rds_outbox
    ADD CONSTRAINT rds_outbox_pkey PRIMARY KEY (receipt);
ALTER TABLE ONLY public.rds_positions
    ADD CONSTRAINT rds_positions_pkey PRIMARY KEY (step);
ALTER TABLE ONLY public.stock
    ADD CONSTRAINT stock_pkey PRIMARY KEY (sku);
