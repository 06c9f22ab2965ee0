CREATE TABLE `people` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `name` varchar(40) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `people` VALUES
(1,'Ada'),
(2,'Ben'),
(3,'Cy');
CREATE TABLE `rds_batches` (
  `log` varchar(16) NOT NULL,
  `batch` bigint(20) NOT NULL,
  `token` bigint(20) NOT NULL,
  `sealed` bigint(20) NOT NULL,
  PRIMARY KEY (`log`,`batch`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `rds_batches` VALUES
('rds_log_51a6573c',1,4828661959164170208,1798912150352),
('rds_log_51a6573c',2,1502512326448762657,1798912152209);
CREATE TABLE `rds_commits` (
  `mark` char(36) NOT NULL,
  PRIMARY KEY (`mark`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
CREATE TABLE `rds_log_51a6573c` (
  `rds_new` tinyint(1) DEFAULT NULL,
  `rds_batch` bigint(20) NOT NULL DEFAULT 9223372036854775807,
  `rds_0` varchar(10),
  `rds_id` bigint(20) unsigned NOT NULL,
  PRIMARY KEY (`rds_id`),
  KEY `rds_batch` (`rds_batch`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `rds_log_51a6573c` VALUES
(0,2,'anvil',102238331458289668),
(0,9223372036854775807,'bolt',102238331458289673),
(0,9223372036854775807,'chain',102238331458289674),
(1,9223372036854775807,'file',102238331458289675);
CREATE TABLE `rds_log_51a6573c_seen` (
  `rds_0` varchar(10),
  `rds_id` bigint(20) unsigned NOT NULL,
  PRIMARY KEY (`rds_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `rds_log_51a6573c_seen` VALUES
('anvil',102238331458289669),
('bolt',102238331458289670),
('chain',102238331458289671),
('drill',102238331458289672);
CREATE TABLE `rds_receipts` (
  `receipt` char(36) NOT NULL,
  `row_key` varchar(1000) DEFAULT NULL,
  PRIMARY KEY (`receipt`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `rds_receipts` VALUES
('b2eebd74-de38-3460-9217-63c97c1c58df','2'),
('e5de965a-0e8b-37f1-bdb3-85d7aa5fa55f','3');
CREATE TABLE `rds_tracked` (
  `log` varchar(16) NOT NULL,
  `name` text NOT NULL,
  `quoted` text NOT NULL,
  `key_columns` text NOT NULL,
  `set_up` text NOT NULL,
  `batch` bigint(20) NOT NULL,
  `token` bigint(20) NOT NULL,
  PRIMARY KEY (`log`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `rds_tracked` VALUES
('rds_log_51a6573c','stock','`stock`','sku','{rds_log_51a6573c_0=`stock`, rds_log_51a6573c_1=`stock`, rds_log_51a6573c_2=`stock`}skuvarchar(10)utf8mb4_general_ci[]',2,1502512326448762657);
CREATE TABLE `stock` (
  `sku` varchar(10) NOT NULL,
  `amount` int(11) DEFAULT NULL,
  PRIMARY KEY (`sku`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `stock` VALUES
('anvil',10),
('bolt',20),
('drill',4),
('file',6);
CREATE TRIGGER rds_log_51a6573c_0 AFTER INSERT ON `stock` FOR EACH ROW BEGIN DECLARE EXIT HANDLER FOR 1054, 1146, 1264, 1265, 1292, 1366, 1406 INSERT INTO rds_log_51a6573c (rds_0, rds_id, rds_new) VALUES (NULL, UUID_SHORT(), FALSE); INSERT INTO rds_log_51a6573c (rds_0, rds_id, rds_new) VALUES (NEW.`sku`, UUID_SHORT(), TRUE); END 
;
CREATE TRIGGER rds_log_51a6573c_1 AFTER UPDATE ON `stock` FOR EACH ROW BEGIN DECLARE EXIT HANDLER FOR 1054, 1146, 1264, 1265, 1292, 1366, 1406 INSERT INTO rds_log_51a6573c (rds_0, rds_id, rds_new) VALUES (NULL, UUID_SHORT(), FALSE); IF (FALSE OR NOT (CAST(OLD.`sku` AS BINARY) <=> CAST(NEW.`sku` AS BINARY))) THEN INSERT INTO rds_log_51a6573c (rds_0, rds_id, rds_new) VALUES (OLD.`sku`, UUID_SHORT(), FALSE); END IF; INSERT INTO rds_log_51a6573c (rds_0, rds_id, rds_new) VALUES (NEW.`sku`, UUID_SHORT(), (FALSE OR NOT (CAST(OLD.`sku` AS BINARY) <=> CAST(NEW.`sku` AS BINARY)))); END 
;
CREATE TRIGGER rds_log_51a6573c_2 AFTER DELETE ON `stock` FOR EACH ROW BEGIN DECLARE EXIT HANDLER FOR 1054, 1146, 1264, 1265, 1292, 1366, 1406 INSERT INTO rds_log_51a6573c (rds_0, rds_id, rds_new) VALUES (NULL, UUID_SHORT(), FALSE); INSERT INTO rds_log_51a6573c (rds_0, rds_id, rds_new) VALUES (OLD.`sku`, UUID_SHORT(), FALSE); END 
;
