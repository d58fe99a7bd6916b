--
-- PostgreSQL database dump
--

\restrict W1wZ5s3aNwK8DQ0rKpPTbTbcCdKcg2ozBbq3mJBlULhcliMc4x2Q7bZsizBXSYI

-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: dowser_released_d29eae13; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA dowser_released_d29eae13;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: bodies; Type: TABLE; Schema: dowser_released_d29eae13; Owner: -
--

CREATE TABLE dowser_released_d29eae13.bodies (
    id integer NOT NULL,
    body bytea NOT NULL
);


--
-- Name: hosts; Type: TABLE; Schema: dowser_released_d29eae13; Owner: -
--

CREATE TABLE dowser_released_d29eae13.hosts (
    id integer NOT NULL,
    name text NOT NULL,
    trusted integer DEFAULT 0 NOT NULL,
    ready_at double precision DEFAULT 0 NOT NULL,
    problem text,
    worker text
);


--
-- Name: lessons; Type: TABLE; Schema: dowser_released_d29eae13; Owner: -
--

CREATE TABLE dowser_released_d29eae13.lessons (
    id integer NOT NULL,
    lesson bytea NOT NULL
);


--
-- Name: links; Type: TABLE; Schema: dowser_released_d29eae13; Owner: -
--

CREATE TABLE dowser_released_d29eae13.links (
    id integer NOT NULL,
    followed integer NOT NULL,
    targets bytea NOT NULL,
    kinds bytea NOT NULL,
    anchors text NOT NULL
);


--
-- Name: meta; Type: TABLE; Schema: dowser_released_d29eae13; Owner: -
--

CREATE TABLE dowser_released_d29eae13.meta (
    key text NOT NULL,
    value text NOT NULL
);


--
-- Name: pages; Type: TABLE; Schema: dowser_released_d29eae13; Owner: -
--

CREATE TABLE dowser_released_d29eae13.pages (
    id integer NOT NULL,
    held integer NOT NULL,
    status integer NOT NULL,
    title text NOT NULL,
    content_type text NOT NULL,
    charset text,
    bytes bigint NOT NULL,
    sha256 text NOT NULL,
    file text NOT NULL,
    fetched_at text NOT NULL,
    score double precision NOT NULL,
    relevance double precision,
    canonical text,
    noindex integer NOT NULL,
    headers text NOT NULL,
    fields text NOT NULL
);


--
-- Name: requests; Type: TABLE; Schema: dowser_released_d29eae13; Owner: -
--

CREATE TABLE dowser_released_d29eae13.requests (
    id integer NOT NULL,
    request bytea NOT NULL
);


--
-- Name: urls; Type: TABLE; Schema: dowser_released_d29eae13; Owner: -
--

CREATE TABLE dowser_released_d29eae13.urls (
    id integer NOT NULL,
    url text NOT NULL,
    host integer NOT NULL,
    state integer NOT NULL,
    depth integer NOT NULL,
    parent integer,
    via integer NOT NULL,
    boost double precision DEFAULT 0 NOT NULL,
    score double precision NOT NULL,
    weight double precision NOT NULL,
    memo text,
    reason text,
    detail text,
    target integer,
    hops integer DEFAULT 0 NOT NULL,
    bounces integer DEFAULT 0 NOT NULL,
    turn integer,
    was integer,
    custom integer DEFAULT 0 NOT NULL
);


--
-- Name: workers; Type: TABLE; Schema: dowser_released_d29eae13; Owner: -
--

CREATE TABLE dowser_released_d29eae13.workers (
    id text NOT NULL,
    name text NOT NULL,
    seen_at double precision NOT NULL,
    pages integer NOT NULL
);


--
-- Name: dowser_crawls; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.dowser_crawls (
    name text NOT NULL,
    format integer
);


--
-- Data for Name: bodies; Type: TABLE DATA; Schema: dowser_released_d29eae13; Owner: -
--

COPY dowser_released_d29eae13.bodies (id, body) FROM stdin;
1	\\x3c21444f43545950452068746d6c3e3c686561643e3c7469746c653e687474703a2f2f6e6f77686572652e746573742f3c2f7469746c653e3c2f686561643e3c703ee781abe5b1b12077656c636f6d653c2f703e3c6120687265663d222f6f6c64223e6c696e6b3c2f613e203c6120687265663d222f676f6e65223e6c696e6b3c2f613e203c6120687265663d222f636c6f736564223e6c696e6b3c2f613e203c6120687265663d222f31223e6c696e6b3c2f613e203c6120687265663d222f32223e6c696e6b3c2f613e
7	\\x3c21444f43545950452068746d6c3e3c686561643e3c7469746c653e687474703a2f2f6e6f77686572652e746573742f6d6f7665643c2f7469746c653e3c2f686561643e3c703e6b6172616e652072656d656d6f206b6f6675767520626f67696d6920626f7a696675207065707576752073756d696465206765766f66752072756765706520677572696675206b7572756265206c656b697065206b696675666520706f766f6e6120646f6d61676f2067616b75736520677572756b61206669666f70612073696e6176652072616b6567752066696665767520726f6d6573692062696c696c65207a6f6465676f206b617065626520726f74756b652076616775626520676f6c6176652066617075646120746f6c69737520726162696261206d65626573652067656775746f206c6f7a617475206465726f7a75206d75746f646120726f72756d6f20746562756c65206b65646f6775206e69646976693c2f703e
5	\\x3c21444f43545950452068746d6c3e3c686561643e3c7469746c653e687474703a2f2f6e6f77686572652e746573742f313c2f7469746c653e3c2f686561643e3c703e6f76656e20666c6f757220627574746572206f76656e20666c6f7572206275747465722020776f726431206d6f626f646f2074756b61626120626167617a75206e657269726f20646570616d75206b61746f73752072696d656d75206c75746f73692070616c75736120627564616d6520766173696b6120646964757065206b6966616e612073756b6f677520706f666f7661207a6f6c61626520727572616c652070616d6974752072657465626f207069676566613c2f703e3c6120687265663d222f33223e6c696e6b3c2f613e203c6120687265663d222f34223e6c696e6b3c2f613e
6	\\x3c21444f43545950452068746d6c3e3c686561643e3c7469746c653e687474703a2f2f6e6f77686572652e746573742f323c2f7469746c653e3c2f686561643e3c703e766f6c63616e6f6573206c6176612063726174657220766f6c63616e6f6573206c6176612063726174657220766f6c63616e6f6573206c6176612063726174657220766f6c63616e6f6573206c6176612063726174657220766f6c63616e6f6573206c6176612063726174657220766f6c63616e6f6573206c617661206372617465722020776f726432206e6f70756b6920726567617465207a616c617261206b6972617061207a6f6d6f6669206e69626f7461206d6973656b7520626f6c75706f2073616b756c652074696769726120747567616275206e7572696265206e6172696d752062617a696765206c756b697a752074696d65736f207a75726973612073617669746f2064756769626120736173657a6f3c2f703e3c6120687265663d222f35223e6c696e6b3c2f613e203c6120687265663d222f36223e6c696e6b3c2f613e
8	\\x3c21444f43545950452068746d6c3e3c686561643e3c7469746c653e687474703a2f2f6e6f77686572652e746573742f333c2f7469746c653e3c2f686561643e3c703e6f76656e20666c6f757220627574746572206f76656e20666c6f7572206275747465722020776f7264332076617061726f20626967756d69206e616e75746520676f70656c6120646162696769207361766166612070756b6f7465207365726570652062657a756e7520647573657675207a6f6e696c65207a696465726120736f73656661206e6164756b65206d6f66756675207a6f6d69726f2067756c756b6920736174657a75207a6562697075206b6f76616c6f3c2f703e3c6120687265663d222f37223e6c696e6b3c2f613e203c6120687265663d222f38223e6c696e6b3c2f613e
9	\\x3c21444f43545950452068746d6c3e3c686561643e3c7469746c653e687474703a2f2f6e6f77686572652e746573742f343c2f7469746c653e3c2f686561643e3c703e766f6c63616e6f6573206c6176612063726174657220766f6c63616e6f6573206c617661206372617465722020776f7264342066656b65706920766970756e6f206c6162697a7520646167616e612072616c616c61206c696c6f70752064757a75706920726f6c6f6661207a616d69736920766f746567652072696c61667520626f666f6e61206d617a756b6920766f72657365206c617369626f206c7572617a7520746f67656775206b6170756d752066616b756e692074696e617a753c2f703e3c6120687265663d222f39223e6c696e6b3c2f613e203c6120687265663d222f3130223e6c696e6b3c2f613e
10	\\x3c21444f43545950452068746d6c3e3c686561643e3c7469746c653e687474703a2f2f6e6f77686572652e746573742f353c2f7469746c653e3c2f686561643e3c703e6f76656e20666c6f757220627574746572206f76656e20666c6f7572206275747465722020776f726435206b7573756e65207a756275676120766f74617075206469746f7061207a656e6f76652066757a6f666120646f7375726520726973617375206d617275706120676164657475206e6f766170752066696c7564752070656d616c61206b61746f6275206e6f70616465206d6166616261207a657a6166692074697361726f2073657a656c6f2062616d6966693c2f703e3c6120687265663d222f3131223e6c696e6b3c2f613e203c6120687265663d222f3132223e6c696e6b3c2f613e
11	\\x3c21444f43545950452068746d6c3e3c686561643e3c7469746c653e687474703a2f2f6e6f77686572652e746573742f363c2f7469746c653e3c2f686561643e3c703e766f6c63616e6f6573206c6176612063726174657220766f6c63616e6f6573206c6176612063726174657220766f6c63616e6f6573206c6176612063726174657220766f6c63616e6f6573206c6176612063726174657220766f6c63616e6f6573206c6176612063726174657220766f6c63616e6f6573206c617661206372617465722020776f726436206c697a656b7520666172656d6120746f6469736120706f67757a6f207a756b617a752070657065676f2073757369706f206b696b6974692066616b696c75206675736f6b61207075706f6c61206e6566756c6120676f66656b6f20676164616e612076757a6f6b65206c65746f6265206261766f70612074756c696665206b7564696c6f2070656c6574653c2f703e3c6120687265663d222f3133223e6c696e6b3c2f613e203c6120687265663d222f3134223e6c696e6b3c2f613e
\.


--
-- Data for Name: hosts; Type: TABLE DATA; Schema: dowser_released_d29eae13; Owner: -
--

COPY dowser_released_d29eae13.hosts (id, name, trusted, ready_at, problem, worker) FROM stdin;
1	nowhere.test	0	1798219917.6074622	\N	a0265bca11bd424e970c92bf1da4183b
\.


--
-- Data for Name: lessons; Type: TABLE DATA; Schema: dowser_released_d29eae13; Owner: -
--

COPY dowser_released_d29eae13.lessons (id, lesson) FROM stdin;
\.


--
-- Data for Name: links; Type: TABLE DATA; Schema: dowser_released_d29eae13; Owner: -
--

COPY dowser_released_d29eae13.links (id, followed, targets, kinds, anchors) FROM stdin;
1	1	\\x0200000003000000040000000500000006000000	\\x0000000000	link\nlink\nlink\nlink\nlink
7	1	\\x	\\x	
5	1	\\x0800000009000000	\\x0000	link\nlink
6	1	\\x0a0000000b000000	\\x0000	link\nlink
8	1	\\x0c0000000d000000	\\x0000	link\nlink
9	1	\\x0e0000000f000000	\\x0000	link\nlink
10	1	\\x1000000011000000	\\x0000	link\nlink
11	1	\\x1200000013000000	\\x0000	link\nlink
\.


--
-- Data for Name: meta; Type: TABLE DATA; Schema: dowser_released_d29eae13; Owner: -
--

COPY dowser_released_d29eae13.meta (key, value) FROM stdin;
identity	{"spider": "bfs", "seed": "http://nowhere.test/", "scope": "host", "by": null, "pattern": null, "topic": null, "model": null}
uuid	"729367cdb9e74fa1a8b914290e22e4af"
max_pages	1000
stopped	null
order_name	"bfs"
order_settings	{"BACKLINKS_PER_HOST": 3, "IMPORTANCE_BACKLINK_WEIGHT": 1.0, "IMPORTANCE_LOCATION_RULES": {"^https?://[^/]*\\\\.com(?::\\\\d+)?/": 1.0, "^https?://[^/]*\\\\.cc(?::\\\\d+)?/": -1.0, "(?<![a-z])home(?:page)?(?![a-z])": 1.0, "(?<![a-z])(?:site)?maps?(?![a-z])": -1.0, "^https?://[^/]*/[^/?]{0,12}/?$": 0.5}, "IMPORTANCE_LOCATION_WEIGHT": 1.0, "IMPORTANCE_SLASH_PENALTY": 0.25}
depth_priority	1.0
rules	{"admission": [null, null, null, false, 4096, 40, 1.0], "seeds": [1, 1], "guards": [true, 300.0, false, 60, ["utm_*", "gclid", "gclsrc", "dclid", "gbraid", "wbraid", "gad_source", "_ga", "_gl", "fbclid", "igshid", "msclkid", "twclid", "ttclid", "yclid", "mc_cid", "mc_eid", "mkt_tok", "_hsenc", "_hsmi", "srsltid", "spm", "spm_id_from", "vd_source"], 67108864, 600.0, 2.0]}
revision	11
fetched	9
\.


--
-- Data for Name: pages; Type: TABLE DATA; Schema: dowser_released_d29eae13; Owner: -
--

COPY dowser_released_d29eae13.pages (id, held, status, title, content_type, charset, bytes, sha256, file, fetched_at, score, relevance, canonical, noindex, headers, fields) FROM stdin;
1	0	200	http://nowhere.test/	text/html	utf-8	203	4d16a580aab4ff0bf49562c12fdc21327cb62e8e80d600ec8af43d8c33016dfa	pages/nowhere.test/index-2def44e34182c8.html	2026-12-25T17:31:57.454+00:00	0	\N	\N	0	[["Server", "BaseHTTP/0.6 Python/3.11.7"], ["Date", "Fri, 25 Dec 2026 17:31:57 GMT"], ["Content-Type", "text/html; charset=utf-8"], ["Content-Length", "203"]]	{}
7	0	200	http://nowhere.test/moved	text/html	utf-8	354	55637172c6ea6e49b037c958db4ee6033271e45386e8e5be1fd4fac4576ce047	pages/nowhere.test/moved-ea145e0a716e50.html	2026-12-25T17:31:57.492+00:00	-1	\N	\N	0	[["Server", "BaseHTTP/0.6 Python/3.11.7"], ["Date", "Fri, 25 Dec 2026 17:31:57 GMT"], ["Content-Type", "text/html; charset=utf-8"], ["Content-Length", "354"]]	{}
5	0	200	http://nowhere.test/1	text/html	utf-8	296	e08e725c1e67b3fb4dc1bf59f8c024003488702dfa912d9efbb5d86e7186456b	pages/nowhere.test/1-bff353b3f8e8e4.html	2026-12-25T17:31:57.521+00:00	-1	\N	\N	0	[["Server", "BaseHTTP/0.6 Python/3.11.7"], ["Date", "Fri, 25 Dec 2026 17:31:57 GMT"], ["Content-Type", "text/html; charset=utf-8"], ["Content-Length", "296"]]	{}
6	0	200	http://nowhere.test/2	text/html	utf-8	392	91efe48f7e8a7fd160c17ef6ebe5ba858760bd7cf1de2000099b3ff5ba1e26a7	pages/nowhere.test/2-84cb169335a0ff.html	2026-12-25T17:31:57.537+00:00	-1	\N	\N	0	[["Server", "BaseHTTP/0.6 Python/3.11.7"], ["Date", "Fri, 25 Dec 2026 17:31:57 GMT"], ["Content-Type", "text/html; charset=utf-8"], ["Content-Length", "392"]]	{}
8	0	200	http://nowhere.test/3	text/html	utf-8	296	814c7877f24778fdb45260c0db92a4b23af311d25d3726f22bdb7d5427e2ecf0	pages/nowhere.test/3-be2975e42e18df.html	2026-12-25T17:31:57.553+00:00	-2	\N	\N	0	[["Server", "BaseHTTP/0.6 Python/3.11.7"], ["Date", "Fri, 25 Dec 2026 17:31:57 GMT"], ["Content-Type", "text/html; charset=utf-8"], ["Content-Length", "296"]]	{}
9	0	200	http://nowhere.test/4	text/html	utf-8	305	854c7b54358464d9a537aa35492a9498a84e7c3d188ec1908e7822ed7954f464	pages/nowhere.test/4-79ddca008d536f.html	2026-12-25T17:31:57.569+00:00	-2	\N	\N	0	[["Server", "BaseHTTP/0.6 Python/3.11.7"], ["Date", "Fri, 25 Dec 2026 17:31:57 GMT"], ["Content-Type", "text/html; charset=utf-8"], ["Content-Length", "305"]]	{}
10	0	200	http://nowhere.test/5	text/html	utf-8	298	ae7bafffa632d247466d59569bc9a3a4e2674cc74a030af59a5e802b09829dff	pages/nowhere.test/5-47fefd69d3abfa.html	2026-12-25T17:31:57.585+00:00	-2	\N	\N	0	[["Server", "BaseHTTP/0.6 Python/3.11.7"], ["Date", "Fri, 25 Dec 2026 17:31:57 GMT"], ["Content-Type", "text/html; charset=utf-8"], ["Content-Length", "298"]]	{}
11	0	200	http://nowhere.test/6	text/html	utf-8	394	f81180e1e0d6017a1616b0ecc6fad7a95c6f2e999dff6cd727fef363084bdf72	pages/nowhere.test/6-ab7a3a12155780.html	2026-12-25T17:31:57.599+00:00	-2	\N	\N	0	[["Server", "BaseHTTP/0.6 Python/3.11.7"], ["Date", "Fri, 25 Dec 2026 17:31:57 GMT"], ["Content-Type", "text/html; charset=utf-8"], ["Content-Length", "394"]]	{}
\.


--
-- Data for Name: requests; Type: TABLE DATA; Schema: dowser_released_d29eae13; Owner: -
--

COPY dowser_released_d29eae13.requests (id, request) FROM stdin;
\.


--
-- Data for Name: urls; Type: TABLE DATA; Schema: dowser_released_d29eae13; Owner: -
--

COPY dowser_released_d29eae13.urls (id, url, host, state, depth, parent, via, boost, score, weight, memo, reason, detail, target, hops, bounces, turn, was, custom) FROM stdin;
1	http://nowhere.test/	1	3	0	\N	0	0	0	0	\N	\N	\N	\N	0	0	1	\N	0
2	http://nowhere.test/old	1	5	1	1	1	0	-1	0	\N	\N	\N	7	0	0	\N	\N	0
7	http://nowhere.test/moved	1	3	1	1	1	0	-1	0	\N	\N	\N	\N	1	0	3	\N	0
3	http://nowhere.test/gone	1	4	1	1	1	0	-1	0	\N	http-404	\N	\N	0	0	4	\N	0
4	http://nowhere.test/closed	1	2	1	1	1	0	-1	0	\N	robots	\N	\N	0	0	\N	\N	0
5	http://nowhere.test/1	1	3	1	1	1	0	-1	0	\N	\N	\N	\N	0	0	6	\N	0
6	http://nowhere.test/2	1	3	1	1	1	0	-1	0	\N	\N	\N	\N	0	0	7	\N	0
13	http://nowhere.test/8	1	0	3	8	1	0	-3	0	\N	\N	\N	\N	0	0	\N	\N	0
8	http://nowhere.test/3	1	3	2	5	1	0	-2	0	\N	\N	\N	\N	0	0	8	\N	0
14	http://nowhere.test/9	1	0	3	9	1	0	-3	0	\N	\N	\N	\N	0	0	\N	\N	0
15	http://nowhere.test/10	1	0	3	9	1	0	-3	0	\N	\N	\N	\N	0	0	\N	\N	0
9	http://nowhere.test/4	1	3	2	5	1	0	-2	0	\N	\N	\N	\N	0	0	9	\N	0
16	http://nowhere.test/11	1	0	3	10	1	0	-3	0	\N	\N	\N	\N	0	0	\N	\N	0
17	http://nowhere.test/12	1	0	3	10	1	0	-3	0	\N	\N	\N	\N	0	0	\N	\N	0
10	http://nowhere.test/5	1	3	2	6	1	0	-2	0	\N	\N	\N	\N	0	0	10	\N	0
18	http://nowhere.test/13	1	0	3	11	1	0	-3	0	\N	\N	\N	\N	0	0	\N	\N	0
19	http://nowhere.test/14	1	0	3	11	1	0	-3	0	\N	\N	\N	\N	0	0	\N	\N	0
11	http://nowhere.test/6	1	3	2	6	1	0	-2	0	\N	\N	\N	\N	0	0	11	\N	0
12	http://nowhere.test/7	1	1	3	8	1	0	-3	0	\N	\N	\N	\N	0	0	\N	\N	0
\.


--
-- Data for Name: workers; Type: TABLE DATA; Schema: dowser_released_d29eae13; Owner: -
--

COPY dowser_released_d29eae13.workers (id, name, seen_at, pages) FROM stdin;
a0265bca11bd424e970c92bf1da4183b	worker:16274	1798219917.371845	0
\.


--
-- Data for Name: dowser_crawls; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.dowser_crawls (name, format) FROM stdin;
released	1
\.


--
-- Name: bodies bodies_pkey; Type: CONSTRAINT; Schema: dowser_released_d29eae13; Owner: -
--

ALTER TABLE ONLY dowser_released_d29eae13.bodies
    ADD CONSTRAINT bodies_pkey PRIMARY KEY (id);


--
-- Name: hosts hosts_name_key; Type: CONSTRAINT; Schema: dowser_released_d29eae13; Owner: -
--

ALTER TABLE ONLY dowser_released_d29eae13.hosts
    ADD CONSTRAINT hosts_name_key UNIQUE (name);


--
-- Name: hosts hosts_pkey; Type: CONSTRAINT; Schema: dowser_released_d29eae13; Owner: -
--

ALTER TABLE ONLY dowser_released_d29eae13.hosts
    ADD CONSTRAINT hosts_pkey PRIMARY KEY (id);


--
-- Name: lessons lessons_pkey; Type: CONSTRAINT; Schema: dowser_released_d29eae13; Owner: -
--

ALTER TABLE ONLY dowser_released_d29eae13.lessons
    ADD CONSTRAINT lessons_pkey PRIMARY KEY (id);


--
-- Name: links links_pkey; Type: CONSTRAINT; Schema: dowser_released_d29eae13; Owner: -
--

ALTER TABLE ONLY dowser_released_d29eae13.links
    ADD CONSTRAINT links_pkey PRIMARY KEY (id);


--
-- Name: meta meta_pkey; Type: CONSTRAINT; Schema: dowser_released_d29eae13; Owner: -
--

ALTER TABLE ONLY dowser_released_d29eae13.meta
    ADD CONSTRAINT meta_pkey PRIMARY KEY (key);


--
-- Name: pages pages_pkey; Type: CONSTRAINT; Schema: dowser_released_d29eae13; Owner: -
--

ALTER TABLE ONLY dowser_released_d29eae13.pages
    ADD CONSTRAINT pages_pkey PRIMARY KEY (id);


--
-- Name: requests requests_pkey; Type: CONSTRAINT; Schema: dowser_released_d29eae13; Owner: -
--

ALTER TABLE ONLY dowser_released_d29eae13.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (id);


--
-- Name: urls urls_pkey; Type: CONSTRAINT; Schema: dowser_released_d29eae13; Owner: -
--

ALTER TABLE ONLY dowser_released_d29eae13.urls
    ADD CONSTRAINT urls_pkey PRIMARY KEY (id);


--
-- Name: workers workers_pkey; Type: CONSTRAINT; Schema: dowser_released_d29eae13; Owner: -
--

ALTER TABLE ONLY dowser_released_d29eae13.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);


--
-- Name: dowser_crawls dowser_crawls_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dowser_crawls
    ADD CONSTRAINT dowser_crawls_pkey PRIMARY KEY (name);


--
-- Name: active; Type: INDEX; Schema: dowser_released_d29eae13; Owner: -
--

CREATE INDEX active ON dowser_released_d29eae13.urls USING btree (host) WHERE (state = 1);


--
-- Name: by_url; Type: INDEX; Schema: dowser_released_d29eae13; Owner: -
--

CREATE INDEX by_url ON dowser_released_d29eae13.urls USING hash (url);


--
-- Name: held; Type: INDEX; Schema: dowser_released_d29eae13; Owner: -
--

CREATE INDEX held ON dowser_released_d29eae13.pages USING btree (relevance, bytes) WHERE (held = 1);


--
-- Name: queue; Type: INDEX; Schema: dowser_released_d29eae13; Owner: -
--

CREATE INDEX queue ON dowser_released_d29eae13.urls USING btree (host, boost DESC, score DESC, id) WHERE (state = 0);


--
-- Name: seeds; Type: INDEX; Schema: dowser_released_d29eae13; Owner: -
--

CREATE INDEX seeds ON dowser_released_d29eae13.urls USING btree (id) WHERE (via = 0);


--
-- PostgreSQL database dump complete
--

\unrestrict W1wZ5s3aNwK8DQ0rKpPTbTbcCdKcg2ozBbq3mJBlULhcliMc4x2Q7bZsizBXSYI

